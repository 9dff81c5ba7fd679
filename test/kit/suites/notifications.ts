import assert from 'node:assert/strict'
import {
  ActivityChanged,
  Chat,
  ChatChanged,
  Db,
  GoalChanged,
  MessageAdded,
  RequestCompleted,
} from '../../../plugins/contracts/index.ts'
import {
  notificationActions,
  NotificationChannels,
  Notifications,
  RetryPending,
  type Alert,
  type TargetStatus,
} from '../../../plugins/contracts/index.ts'
import { waitUntil } from '../clients.ts'
import type { TestKernel, TestKernelOptions } from '../kernel.ts'
import { listActions, listMembers, type ContractCoverage } from './coverage.ts'
import { defineContract, getPluginContext, type Contract } from './suite.ts'

export interface NotificationsSubject extends TestKernelOptions {
  /** The text of each alert that has been received. */
  received(): string[]
}

const HOUR_MS = 3_600_000

const coverage: ContractCoverage = {
  services: [listMembers(Notifications, { notify: true, withdrawAlert: true })],
  hooks: [RetryPending],
  listensTo: [MessageAdded, ActivityChanged, RequestCompleted, GoalChanged, ChatChanged],
  collections: [NotificationChannels],
  actions: listActions(notificationActions),
}

const createAlert = (chatId: string, text: string): Alert => ({ chatId, event: 'errors', headline: 'Problem', text })

async function raiseAlert(test: TestKernel, chatId: string, text: string): Promise<void> {
  const db = await test.kernel.use(Db)
  const notifications = await test.kernel.use(Notifications)
  db.transaction(() => notifications.notify(createAlert(chatId, text)))
}

/**
 * Sends a sentinel alert in a new chat and waits for it. Alerts are delivered in order, so all earlier ones have then
 * been received.
 */
async function flushAlerts(test: TestKernel, receiver: Pick<NotificationsSubject, 'received'>): Promise<string> {
  await test.clock.pass(10_000)
  const sentinel = `Sentinel ${test.clock.now()}`
  await raiseAlert(test, (await test.openChat()).chatId, sentinel)
  await test.clock.pass(10_000)
  await waitUntil(() => assert.ok(receiver.received().join().includes(sentinel), 'no alert was received'))
  return receiver.received().join('\n')
}

/** Adds a channel with one target, which rejects each delivery while `isFailing` is true. */
async function addChannel(test: TestKernel, name: string): Promise<{ isFailing: boolean; received(): string[] }> {
  const bodies: string[] = []
  const receiver = { isFailing: false, received: () => bodies }
  const ctx = await getPluginContext(test)
  ctx.add(NotificationChannels, {
    name,
    listTargets: () => [{ id: 'target', name }],
    async send(_targetId, { body }) {
      if (receiver.isFailing) throw new Error('Unreachable')
      bodies.push(body)
    },
  })
  return receiver
}

export const notificationsContract: Contract<NotificationsSubject> = defineContract<NotificationsSubject>(
  'notifications',
  {
    async 'delivery: sends an alert only if its transaction commits'(test, { subject }) {
      const { chatId } = await test.openChat()
      const db = await test.kernel.use(Db)
      const notifications = await test.kernel.use(Notifications)
      assert.throws(() =>
        db.transaction(() => {
          notifications.notify(createAlert(chatId, 'Undone'))
          assert.fail()
        }),
      )
      assert.doesNotMatch(await flushAlerts(test, subject), /Undone/)
    },

    async 'delivery: sends a committed alert after a crash'(test, { subject }) {
      const { chatId } = await test.openChat()
      await raiseAlert(test, chatId, 'Saved')
      await test.crash()
      assert.match(await flushAlerts(test, subject), /Saved/)
    },

    async 'delivery: alerts once for a question, and neither for progress nor with queued text'(test, { subject }) {
      const chat = await test.openChat('On it.')
      await chat.queue('A private plan')
      await chat.call('chat_write', { message: 'Some progress' })
      await chat.call('chat_write', { message: 'Red or blue?', question: true })
      const receivedAlerts = await flushAlerts(test, subject)
      assert.deepEqual(receivedAlerts.match(/Red or blue|Some progress|private plan/g), ['Red or blue'])
    },

    async 'alerts when a request is completed, a goal is blocked or the agent waits'(test) {
      const channel = await addChannel(test, 'first')
      const completedChat = await test.openChat()
      await completedChat.steer('Build it')
      await completedChat.call('chat_read')
      await completedChat.call('chat_write', { message: 'It is built.' })
      const blockedChat = await test.openChat()
      await blockedChat.call('goal_set', { requestId: 'a', expectedRevision: 0, markdown: 'Ship' })
      await blockedChat.call('goal_finish', { expectedRevision: 1, status: 'blocked', reason: 'No key' })
      const waitingChat = await test.openChat()
      await waitingChat.call('chat_open', { title: 'Waiting' })
      await waitingChat.call('chat_write', { message: 'Your turn.' })
      // Both calls stay open until the service stops.
      const waits = [completedChat.call('turn_completed'), waitingChat.call('chat_await')]
      void Promise.allSettled(waits)
      await waitUntil(async () => {
        const summaries = [await completedChat.summary(), await waitingChat.summary()]
        assert.deepEqual(
          summaries.map(({ activity }) => activity),
          ['idle', 'waiting'],
        )
      })
      const receivedAlerts = await flushAlerts(test, channel)
      for (const expectedText of [/It is built/, /No key/, /Your turn/]) assert.match(receivedAlerts, expectedText)
    },

    async 'alerts for a warning only if no retry is pending'(test) {
      const channel = await addChannel(test, 'first')
      const retryingChat = await test.openChat()
      const failedChat = await test.openChat()
      const ctx = await getPluginContext(test)
      ctx.on(RetryPending, ({ chatId }) => chatId === retryingChat.chatId || undefined)
      const chat = await test.kernel.use(Chat)
      chat.postEntry(retryingChat.chatId, { role: 'warning', text: 'Transient failure' })
      chat.postEntry(failedChat.chatId, { role: 'warning', text: 'Permanent failure' })
      assert.deepEqual((await flushAlerts(test, channel)).match(/\w+ failure/g), ['Permanent failure'])
    },

    async 'alerts when an agent goes offline with unfinished work'(test) {
      const channel = await addChannel(test, 'first')
      await test.clock.pass(HOUR_MS)
      await test.openChat('On it.')
      await test.clock.pass(HOUR_MS)
      assert.match(await flushAlerts(test, channel), /offline/i)
    },

    async 'retries a failed channel without repeating the alert on another'(test) {
      const failingChannel = await addChannel(test, 'first')
      const workingChannel = await addChannel(test, 'second')
      failingChannel.isFailing = true
      await raiseAlert(test, (await test.openChat()).chatId, 'Retried')
      await flushAlerts(test, workingChannel)
      failingChannel.isFailing = false
      await waitUntil(async () => {
        await test.clock.pass(60_000)
        assert.match(failingChannel.received().join(), /Retried/)
      })
      assert.equal((await flushAlerts(test, workingChannel)).match(/Retried/g)?.length, 1)
    },

    async 'does not send a withdrawn alert'(test) {
      const channel = await addChannel(test, 'first')
      const { chatId } = await test.openChat()
      const db = await test.kernel.use(Db)
      const notifications = await test.kernel.use(Notifications)
      db.transaction(() => {
        notifications.notify({ ...createAlert(chatId, 'Kept'), key: 'first' })
        notifications.notify({ ...createAlert(chatId, 'Withdrawn'), key: 'second' })
        notifications.withdrawAlert?.(chatId, 'second')
      })
      assert.deepEqual((await flushAlerts(test, channel)).match(/Kept|Withdrawn/g), ['Kept'])
    },

    async 'tests each target, and reports its latest result'(test) {
      const failingChannel = await addChannel(test, 'first')
      await addChannel(test, 'second')
      failingChannel.isFailing = true
      for (const actionName of ['notifications.test', 'notifications.status']) {
        const results: TargetStatus[] = (await test.act(actionName)).results
        const [failure, success] = ['first', 'second'].map((name) => results.find(({ target }) => target === name))
        assert.deepEqual([failure?.ok, failure?.error, success?.ok], [false, 'Unreachable', true])
      }
    },

    async 'discards the alerts that the owner has seen, and those of a deleted chat'(test) {
      const channel = await addChannel(test, 'first')
      const seenChat = await test.openChat('Hello')
      const deletedChat = await test.openChat()
      for (const { chatId } of [seenChat, deletedChat]) await raiseAlert(test, chatId, 'Obsolete')
      const { lastSeq } = await seenChat.summary()
      await seenChat.act('notifications.reportView', { pageId: 'a', isVisible: false, seenSeq: lastSeq })
      await deletedChat.act('chat.delete')
      assert.doesNotMatch(await flushAlerts(test, channel), /Obsolete/)
    },
  },
  coverage,
)
