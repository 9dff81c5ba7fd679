import assert from 'node:assert/strict'
import {
  AgentTools,
  ChatDeleted,
  Db,
  ImportHandlers,
  Rollout,
  rolloutActions,
  ToolCalled,
} from '../../../plugins/contracts/index.ts'
import { listActions, listMembers, type ContractCoverage } from './coverage.ts'
import { defineContract, getPluginContext, type Contract } from './suite.ts'

const coverage: ContractCoverage = {
  services: [listMembers(Rollout, { getLatestReport: true })],
  listensTo: [ChatDeleted, ToolCalled],
  tools: ['rollout_read', 'rollout_update'],
  actions: listActions(rolloutActions),
}

const createReport = (requestId: string): object => ({
  requestId,
  status: 'Under way',
  progress: `Step ${requestId}`,
  nextSteps: 'More',
})

export const rolloutContract: Contract = defineContract(
  'rollout',
  {
    async 'deduplicates reports by requestId, and keeps them across a crash'(test) {
      const chat = await test.openChat()
      for (const id of ['a', 'a', 'b']) await chat.call('rollout_update', createReport(id))
      await test.crash()
      const { reports } = await chat.act('rollout.list')
      assert.deepEqual([reports.length, reports[0].progress], [2, 'Step b'])
      assert.equal((await test.kernel.use(Rollout)).getLatestReport(chat.chatId)?.progress, 'Step b')
    },

    async "gives the latest report to the chat's agent and its successor, and to no other"(test) {
      const chat = await test.openChat()
      const otherChat = await test.openChat()
      await chat.call('rollout_update', createReport('a'))
      assert.match(JSON.stringify(await chat.call('rollout_read')), /Step a/)
      assert.doesNotMatch(JSON.stringify(await otherChat.call('rollout_read')), /Step a/)
      const { continuationToken } = await chat.act('chat.handoff')
      assert.match(JSON.stringify(await test.conversation()('continue_task', { continuationToken })), /Step a/)
    },

    async "shows the latest report in the chat's details, and deletes the reports with their chat"(test) {
      const chat = await test.openChat()
      await chat.call('rollout_update', createReport('a'))
      assert.match(JSON.stringify(await chat.act('chat.view')), /Step a/)
      await chat.act('chat.delete')
      assert.equal((await test.kernel.use(Rollout)).getLatestReport(chat.chatId), undefined)
    },

    async 'reminds the agent to report within 100 work calls'(test) {
      const chat = await test.openChat()
      const ctx = await getPluginContext(test)
      const annotations = { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false }
      ctx.add(AgentTools, {
        name: 'work',
        title: 'Work',
        description: 'Works.',
        input: {},
        annotations,
        run: () => ({}),
      })
      for (let callCount = 0; callCount <= 100; callCount++)
        if ((await chat.call('work')).notice?.includes('rollout_update')) return
      assert.fail('no result had a notice that names rollout_update')
    },

    async 'imports a report with its original timestamp'(test) {
      const { chatId } = await test.openChat()
      const handler = (await getPluginContext(test)).find(ImportHandlers, 'report')
      const report = { at: 1234, status: 'Imported', progress: 'Half', nextSteps: 'More' }
      const db = await test.kernel.use(Db)
      db.transaction(() => handler?.addRecord(chatId, { kind: 'report', id: 'a', ...report }))
      assert.deepEqual((await test.kernel.use(Rollout)).getLatestReport(chatId), { number: 1, ...report })
    },
  },
  coverage,
)
