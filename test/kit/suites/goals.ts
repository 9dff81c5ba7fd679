import assert from 'node:assert/strict'
import { Type } from '../../../kernel/index.ts'
import {
  ChatDeleted,
  ChatStopped,
  goalActions,
  GoalChanged,
  GoalOptions,
  GoalOptionsChanged,
  Goals,
  GoalWaiting,
  MessageAdded,
  OwnerSending,
  TakeAgentNotice,
  ToolCalled,
  TurnCompleting,
  type ActionOutput,
} from '../../../plugins/contracts/index.ts'
import { getTexts, waitUntil, type TestChat } from '../clients.ts'
import type { TestKernel } from '../kernel.ts'
import { listActions, listMembers, type ContractCoverage } from './coverage.ts'
import { handOffChat } from './handoff.ts'
import { defineContract, getPluginContext, recordCalls, type Contract } from './suite.ts'

const coverage: ContractCoverage = {
  services: [
    listMembers(Goals, {
      getGoal: true,
      enforceLimits: true,
      recordContinuation: true,
      recordIdleTurn: true,
      pauseGoal: true,
      clearPauseReason: true,
      getGoalId: true,
      getOwnerMarkdown: true,
      defineGoal: true,
      startGoal: true,
      suspendTimeBudget: true,
      exemptTurn: true,
    }),
  ],
  hooks: [GoalChanged, GoalOptionsChanged, GoalWaiting],
  listensTo: [ChatDeleted, ChatStopped, MessageAdded, OwnerSending, TakeAgentNotice, ToolCalled, TurnCompleting],
  tools: ['goal_read', 'goal_set', 'goal_resume', 'goal_finish'],
  actions: listActions(goalActions),
}

async function startGoal(test: TestKernel): Promise<{ chat: TestChat; revision: number }> {
  const chat = await test.openChat('On it.')
  assert.equal((await chat.act('goal.set', { markdown: 'Ship it' })).status, 'paused')
  return { chat, revision: (await chat.act('goal.run')).revision }
}

export const goalsContract: Contract = defineContract(
  'goals',
  {
    async 'rejects turn_completed and holds the queue until the goal is completed'(test) {
      const { chat, revision } = await startGoal(test)
      await chat.queue('next')
      await chat.call('goal_read')
      assert.equal((await chat.call('turn_completed')).status, 'goal_unfinished')
      await chat.call('goal_finish', { expectedRevision: revision, status: 'completed' })
      assert.deepEqual(getTexts(await chat.call('turn_completed')), ['next'])
    },

    async 'rejects a stale revision, and never resets the revision counter'(test) {
      const { chat, revision } = await startGoal(test)
      assert.ok((await chat.call('goal_finish', { expectedRevision: revision - 1, status: 'completed' })).error)
      await chat.act('goal.clear')
      await test.crash()
      assert.ok((await chat.act('goal.set', { markdown: 'Again' })).revision > revision + 1)
    },

    async 'pauses at Stop, which the agent cannot lift'(test) {
      const { chat } = await startGoal(test)
      await chat.act('chat.stop')
      await chat.call('goal_resume', { requestId: 'a', expectedRevision: (await chat.act('goal.get')).revision })
      assert.equal((await chat.act('goal.get')).status, 'paused')
    },

    async 'pauses with the given reason, and keeps holding the queue'(test) {
      const { chat } = await startGoal(test)
      await chat.queue('next')
      const goals = await test.kernel.use(Goals)
      goals.pauseGoal(chat.chatId, 'No progress.')
      const { status, reason } = goals.getGoal(chat.chatId)
      assert.deepEqual([status, reason, await chat.queued()], ['paused', 'No progress.', ['next']])
      goals.clearPauseReason(chat.chatId)
      const goal = goals.getGoal(chat.chatId)
      assert.deepEqual([goal.status, goal.reason], ['paused', undefined])
    },

    async 'pauses instead of beginning a turn beyond its budget'(test) {
      const { chat } = await startGoal(test)
      const { revision } = await chat.act('goal.set', { markdown: 'Ship it', turnBudget: 2 })
      const goals = await test.kernel.use(Goals)
      for (let turn = 0; turn < 2; turn++) {
        assert.equal(goals.enforceLimits(chat.chatId).status, 'active')
        goals.recordContinuation(chat.chatId, revision)
      }
      assert.equal(goals.enforceLimits(chat.chatId).status, 'paused')
    },

    async 'pauses after three consecutive idle turns, unless the prompt has an owner message'(test) {
      const { chat } = await startGoal(test)
      const goals = await test.kernel.use(Goals)
      for (let turn = 0; turn < 3; turn++) {
        assert.equal(goals.enforceLimits(chat.chatId).status, 'active')
        goals.recordIdleTurn(chat.chatId)
      }
      assert.equal(goals.enforceLimits(chat.chatId, { hasOwnerMessage: true }).status, 'active')
      assert.equal(goals.enforceLimits(chat.chatId).status, 'paused')
    },

    async 'resets the idle turn count at a work call, an owner revision and a handoff'(test) {
      const { chat } = await startGoal(test)
      const goals = await test.kernel.use(Goals)
      const resets = {
        'work call': () => chat.call('chat_write', { message: 'Progress.' }),
        'owner revision': () => chat.act('goal.set', { markdown: 'Ship it today' }),
        handoff: () => handOffChat(test, chat),
      }
      for (const [name, resetCount] of Object.entries(resets)) {
        for (let turn = 0; turn < 3; turn++) goals.recordIdleTurn(chat.chatId)
        await resetCount()
        assert.equal(goals.enforceLimits(chat.chatId).status, 'active', `expected a reset at the ${name}`)
      }
    },

    async 'lets the agent set, read, block and resume a goal'(test) {
      const chat = await test.openChat('On it.')
      const { revision } = await chat.call('goal_set', { requestId: 'a', expectedRevision: 0, markdown: 'Ship it' })
      const { status, markdown } = await chat.call('goal_read')
      assert.deepEqual([status, markdown], ['active', 'Ship it'])
      const blockedGoal = await chat.call('goal_finish', {
        expectedRevision: revision,
        status: 'blocked',
        reason: 'No key.',
      })
      assert.deepEqual([blockedGoal.status, blockedGoal.reason], ['blocked', 'No key.'])
      const resumedGoal = await chat.call('goal_resume', { requestId: 'b', expectedRevision: blockedGoal.revision })
      assert.equal(resumedGoal.status, 'active')
    },

    async 'reports each revision in GoalChanged and in the history'(test) {
      const changes = await recordCalls(test, GoalChanged)
      const { chat } = await startGoal(test)
      for (const action of ['goal.pause', 'goal.clear', 'goal.restore']) await chat.act(action)
      const expectedStatuses = ['paused', 'active', 'paused', 'none', 'paused']
      assert.deepEqual(
        changes.map(({ chatId, goal, by }) => [chatId, goal.status, by]),
        expectedStatuses.map((status) => [chat.chatId, status, 'owner']),
      )
      const { revisions } = (await chat.act('goal.history')) as ActionOutput<'goal.history'>
      assert.deepEqual(revisions.map(({ status }) => status).toReversed(), expectedStatuses)
    },

    async 'handles the /goal command instead of sending it to the agent'(test) {
      const chat = await test.openChat()
      await chat.steer('/goal set Ship it')
      assert.deepEqual([(await chat.act('goal.get')).markdown, await chat.receipts()], ['Ship it', []])
    },

    async 'adds the goal to the chat details and to a handoff'(test) {
      const { chat } = await startGoal(test)
      assert.equal((await chat.act('chat.view')).details.goal?.markdown, 'Ship it')
      assert.equal((await handOffChat(test, chat)).goal?.markdown, 'Ship it')
    },

    async 'notifies the agent of an owner revision in its next wait'(test) {
      const { chat } = await startGoal(test)
      assert.equal((await chat.call('chat_await')).status, 'goal_changed')
    },

    async 'renews an exhausted budget at an owner message'(test) {
      const { chat } = await startGoal(test)
      await chat.act('goal.set', { markdown: 'Ship it', turnBudget: 1 })
      await chat.act('goal.pause')
      assert.equal((await chat.act('goal.get')).turnsLeft, 0)
      await chat.steer('Continue')
      assert.equal((await chat.act('goal.get')).turnsLeft, 1)
    },

    async 'starts a defined goal, unless one is unfinished'(test) {
      const chat = await test.openChat()
      const goals = await test.kernel.use(Goals)
      assert.throws(() => goals.defineGoal(chat.chatId, { markdown: ' ' }), { code: 'invalid_input' })
      const definition = goals.defineGoal(chat.chatId, { markdown: 'Ship it' })
      goals.startGoal(chat.chatId, definition)
      assert.partialDeepStrictEqual(goals.getGoal(chat.chatId), { status: 'active', markdown: 'Ship it', turns: 1 })
      assert.throws(() => goals.startGoal(chat.chatId, definition), { code: 'goal_exists' })
    },

    async 'keeps the goal id across edits, and changes it for a new goal'(test) {
      const { chat } = await startGoal(test)
      const goals = await test.kernel.use(Goals)
      const goalId = goals.getGoalId(chat.chatId)
      await chat.act('goal.set', { markdown: 'Ship it today' })
      const { revision } = goals.getGoal(chat.chatId)
      await chat.call('goal_set', { requestId: 'rewrite', expectedRevision: revision, markdown: 'Ship it tomorrow' })
      assert.equal(goals.getGoalId(chat.chatId), goalId)
      assert.equal(goals.getOwnerMarkdown(chat.chatId), 'Ship it today')
      await chat.act('goal.clear')
      await chat.act('goal.set', { markdown: 'Ship it' })
      assert.notEqual(goals.getGoalId(chat.chatId), goalId)
    },

    async 'counts neither suspended time nor an exempt turn'(test) {
      const { chat, revision } = await startGoal(test)
      const goals = await test.kernel.use(Goals)
      await chat.call('goal_read')
      goals.suspendTimeBudget(chat.chatId, test.clock.now() + 60_000)
      test.clock.advance(61_000)
      goals.exemptTurn(chat.chatId)
      goals.recordContinuation(chat.chatId, revision)
      assert.partialDeepStrictEqual(goals.getGoal(chat.chatId), { activeMs: 1000, turns: 1 })
      goals.recordContinuation(chat.chatId, revision)
      assert.equal(goals.getGoal(chat.chatId).turns, 2)
    },

    async 'reports a changed option, which raises no revision'(test) {
      const { chat, revision } = await startGoal(test)
      ;(await getPluginContext(test)).add(GoalOptions, { name: 'priority', schema: Type.Number() })
      const changes = await recordCalls(test, GoalOptionsChanged)
      assert.equal((await chat.act('goal.set', { markdown: 'Ship it', priority: 1 })).revision, revision)
      assert.deepEqual(changes, [{ chatId: chat.chatId }])
    },

    async 'makes turn_completed wait while a plugin reports that the goal is waiting'(test) {
      const { chat } = await startGoal(test)
      await chat.call('goal_read')
      ;(await getPluginContext(test)).on(GoalWaiting, () => ({ status: 'deploying', next: 'Wait.' }))
      let status: string | undefined
      void chat.call('turn_completed').then(
        (result) => (status = result.status),
        () => {},
      )
      await waitUntil(async () => assert.ok(status ?? (await chat.summary()).listening))
      await test.clock.pass(3_600_000)
      assert.equal(await waitUntil(() => status ?? assert.fail('turn_completed has not returned')), 'deploying')
    },

    async 'deletes the goal with its chat'(test) {
      const { chat } = await startGoal(test)
      await chat.act('chat.delete')
      const goals = await test.kernel.use(Goals)
      assert.throws(() => goals.getGoal(chat.chatId))
    },
  },
  coverage,
)
