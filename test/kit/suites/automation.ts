import assert from 'node:assert/strict'
import {
  AgentEnded,
  Automation,
  automationActions,
  ChatChanged,
  ChatStopped,
  Db,
  DeferralsChanged,
  DriverChanged,
  PairingChanged,
  RetryPending,
  ToolCalled,
  WakeDeferred,
  WakeDeferrers,
  WakeEnded,
} from '../../../plugins/contracts/index.ts'
import { getTexts } from '../clients.ts'
import { createUnsentOutcome } from '../scripted-driver.ts'
import { listActions, listMembers, type ContractCoverage } from './coverage.ts'
import { defineContract, getPluginContext, recordCalls, type Contract } from './suite.ts'

const coverage: ContractCoverage = {
  services: [listMembers(Automation, { getWakeStatus: true })],
  hooks: [WakeDeferred, WakeEnded],
  listensTo: [
    AgentEnded,
    ChatChanged,
    ChatStopped,
    DeferralsChanged,
    DriverChanged,
    PairingChanged,
    RetryPending,
    ToolCalled,
  ],
  collections: [WakeDeferrers],
  actions: listActions(automationActions),
}

const HOUR_MS = 3_600_000
/** The default of `idleAfterSeconds`. */
const INACTIVITY_TIMEOUT_MS = 240_000

export const automationContract: Contract = defineContract(
  'automation',
  {
    async 'wakes an inactive agent once with its message, and never an active agent'(test, { driver }) {
      const chat = await driver.pairedChat(test)
      await chat.steer('hello')
      await test.clock.pass(1000)
      assert.equal(driver.wakes.length, 0)
      await test.clock.pass(HOUR_MS)
      assert.deepEqual(
        driver.wakes.map(({ prompt }) => prompt?.includes('hello')),
        [true],
      )
      assert.deepEqual(await chat.receipts(), ['delivered'])
    },

    async 'releases the queue with a notification that quotes no message'(test, { driver }) {
      const chat = await driver.pairedChat(test)
      let prompt = ''
      driver.script.push(async (wake) => {
        prompt = wake.commitNotification()
        return { kind: 'accepted' }
      })
      await chat.call('chat_write', { message: 'On it.' })
      await chat.queue('private')
      await test.clock.pass(INACTIVITY_TIMEOUT_MS + 1000)
      assert.deepEqual(prompt.match(/chat_read|private/g), ['chat_read'])
      assert.deepEqual(await chat.receipts(), ['saved'])
      assert.deepEqual(getTexts(await chat.call('chat_read')), ['private'])
    },

    async 'defers a wake until its deferral expires, changes or is ended by the owner'(test, { driver }) {
      const ctx = await getPluginContext(test)
      const deferredChatIds = new Set<string>()
      const endTimes = new Map<string, number>()
      ctx.on(WakeDeferred, ({ chatId }) => void deferredChatIds.add(chatId))
      ctx.add(WakeDeferrers, {
        name: 'maintenance',
        getDeferral: ({ chatId }) =>
          endTimes.has(chatId) ? { text: 'Maintenance.', until: endTimes.get(chatId), canEnd: true } : undefined,
        endDeferral: ({ chatId }) => void endTimes.delete(chatId),
      })
      const chats = [await driver.pairedChat(test), await driver.pairedChat(test), await driver.pairedChat(test)]
      for (const chat of chats) {
        endTimes.set(chat.chatId, test.clock.now() + 2 * HOUR_MS)
        await chat.steer('hello')
      }
      await test.clock.pass(HOUR_MS)
      assert.deepEqual([driver.wakes.length, deferredChatIds.size], [0, 3])
      await chats[0]!.act('wake.endDeferral')
      await test.clock.pass(1000)
      endTimes.delete(chats[1]!.chatId)
      ctx.call(DeferralsChanged, {})
      await test.clock.pass(1000)
      assert.equal(driver.wakes.length, 2)
      await test.clock.pass(HOUR_MS)
      assert.deepEqual(
        driver.wakes.map(({ chatId }) => chatId),
        chats.map(({ chatId }) => chatId),
      )
    },

    async 'retries an unsent wake, and never an uncertain one'(test, { driver }) {
      const chat = await driver.pairedChat(test)
      driver.script.push(createUnsentOutcome('failed'), (wake) => {
        wake.commit()
        return new Promise(() => {})
      })
      await chat.steer('hello')
      while (driver.script.length > 0 && (await chat.act('wake.status')).phase !== 'attention')
        await test.clock.pass(10_000)
      await test.crash()
      await test.clock.pass(HOUR_MS)
      assert.equal(driver.wakes.filter(({ prompt }) => prompt?.includes('hello')).length, 2)
      assert.equal((await chat.act('wake.history')).wakes[0].state, 'uncertain')
    },

    async 'continues an active goal, and keeps the queue out of its prompt'(test, { driver }) {
      const chat = await driver.pairedChat(test)
      await chat.act('goal.set', { markdown: 'Ship it' })
      await chat.queue('private')
      await test.clock.pass(HOUR_MS)
      assert.equal(driver.wakes.length, 0)
      await chat.act('goal.run')
      await test.clock.pass(1000)
      assert.deepEqual(driver.wakes[0]?.prompt?.match(/Ship it|private/g), ['Ship it'])
    },

    async 'wakes nothing after Stop, or once retries are paused'(test, { driver }) {
      const pausedChat = await driver.pairedChat(test)
      const stoppedChat = await driver.pairedChat(test)
      await stoppedChat.steer('hello')
      await stoppedChat.act('chat.stop')
      await test.clock.pass(HOUR_MS)
      driver.script.push(createUnsentOutcome('failed'))
      await pausedChat.steer('hello')
      await test.clock.pass(1000)
      await pausedChat.act('wake.pause')
      await test.restart()
      await test.clock.pass(HOUR_MS)
      assert.deepEqual(
        driver.wakes.map(({ chatId }) => chatId),
        [pausedChat.chatId],
      )
    },

    async 'reports one status through the service, the action and the chat details'(test, { driver }) {
      const automation = await test.kernel.use(Automation)
      assert.equal(automation.getWakeStatus((await test.openChat()).chatId).phase, 'unpaired')
      const chat = await driver.pairedChat(test)
      await chat.act('chat.stop')
      const statuses = [
        automation.getWakeStatus(chat.chatId),
        await chat.act('wake.status'),
        (await chat.act('chat.view')).details.wake,
      ]
      assert.deepEqual(
        statuses.map((status) => status?.phase),
        ['stopped', 'stopped', 'stopped'],
      )
    },

    async 'makes no attempt after a dismissal until the owner retries, and reports each outcome in WakeEnded'(
      test,
      { driver },
    ) {
      const endedWakes = await recordCalls(test, WakeEnded)
      const chat = await driver.pairedChat(test)
      await test.clock.pass(HOUR_MS)
      driver.script.push(createUnsentOutcome('failed'))
      await chat.steer('hello')
      await test.clock.pass(1000)
      await chat.act('wake.dismiss')
      await test.clock.pass(HOUR_MS)
      assert.equal(driver.wakes.length, 1)
      await chat.act('wake.retry')
      await test.clock.pass(1000)
      assert.deepEqual(
        endedWakes.map(({ wake }) => `${wake.purpose} ${wake.state}`),
        ['pairing accepted', 'messages unsent', 'messages accepted'],
      )
    },

    async 'defers a wake until DriverChanged reports that the driver is ready'(test, { driver }) {
      const chat = await driver.pairedChat(test)
      driver.setStatus({ state: 'unavailable', message: 'Not installed.' })
      await chat.steer('hello')
      await test.clock.pass(HOUR_MS)
      assert.equal(driver.wakes.length, 0)
      driver.setStatus({ state: 'ready' })
      await test.clock.pass(0)
      assert.equal(driver.wakes.length, 1)
    },

    async 'reports continuations and idle turns, so that a goal without work is paused'(test, { driver }) {
      const chat = await driver.pairedChat(test)
      await test.clock.pass(HOUR_MS)
      await chat.act('goal.set', { markdown: 'Ship it' })
      await chat.act('goal.run')
      for (let turn = 0; turn < 3; turn++) {
        await test.clock.pass(1000)
        await chat.call('goal_read')
        await test.clock.pass(INACTIVITY_TIMEOUT_MS)
      }
      await test.clock.pass(HOUR_MS)
      const { status, turns } = await chat.act('goal.get')
      assert.deepEqual([status, turns, driver.wakes.length], ['paused', 3, 3])
    },

    async 'polls the driver for an approval that blocks a request'(test, { driver }) {
      const chat = await driver.pairedChat(test)
      await chat.call('chat_write', { message: 'On it.' })
      driver.approvalResults.push({ kind: 'approved' })
      await test.clock.pass(INACTIVITY_TIMEOUT_MS + 1000)
      assert.deepEqual([(await chat.act('wake.status')).phase, driver.wakes.length], ['grace', 0])
    },

    async 'resumes a request after AgentEnded reports an interruption, but not after a Stop'(test, { driver }) {
      const interruptedChat = await driver.pairedChat(test)
      const stoppedChat = await driver.pairedChat(test)
      const ctx = await getPluginContext(test)
      const db = await test.kernel.use(Db)
      for (const { chatId, call } of [interruptedChat, stoppedChat]) {
        await call('chat_write', { message: 'On it.' })
        db.transaction(() => ctx.call(AgentEnded, { chatId, ending: { kind: 'interrupted' } }))
      }
      await stoppedChat.act('chat.stop')
      await stoppedChat.act('chat.resume')
      await test.clock.pass(HOUR_MS)
      assert.deepEqual(
        driver.wakes.map(({ chatId }) => chatId),
        [interruptedChat.chatId],
      )
    },

    async 'answers RetryPending, and marks the chat summary, while a retry is pending'(test, { driver }) {
      const chat = await driver.pairedChat(test)
      await test.clock.pass(HOUR_MS)
      const ctx = await getPluginContext(test)
      const isRetryPending = () => ctx.call(RetryPending, { chatId: chat.chatId, event: 'errors' })
      assert.equal(isRetryPending(), undefined)
      driver.script.push(createUnsentOutcome('failed'))
      await chat.steer('hello')
      await test.clock.pass(1000)
      assert.deepEqual([isRetryPending(), (await chat.summary()).wake], [true, 'retrying'])
    },

    async 'sends the challenge prompt as soon as a pairing starts'(test, { driver }) {
      const chat = await driver.pairedChat(test)
      await test.clock.pass(HOUR_MS)
      await chat.act('pairing.start', { agent: 'bot', address: 'room:b' })
      await test.clock.pass(0)
      assert.deepEqual(
        driver.wakes.map(({ address }) => address),
        ['room:b'],
      )
    },
  },
  coverage,
)
