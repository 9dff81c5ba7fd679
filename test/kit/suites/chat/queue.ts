import assert from 'node:assert/strict'
import {
  ActivityChanged,
  ChatStopped,
  Delivery,
  ManagedHolds,
  Queue,
  QueueEntryKinds,
  RequestCompleted,
  StopRequested,
} from '../../../../plugins/contracts/index.ts'
import { getTexts } from '../../clients.ts'
import type { TestKernelOptions } from '../../kernel.ts'
import { getPluginContext, recordCalls, type ContractTest } from '../suite.ts'

export const queueCases: Record<string, ContractTest<TestKernelOptions>> = {
  async 'keeps the queue private until the request is completed, then releases one message'(test) {
    const chat = await test.openChat('On it.')
    await chat.queue('first')
    await chat.queue('second')
    assert.deepEqual(getTexts(await chat.call('chat_read')), [])
    assert.deepEqual(getTexts(await chat.call('turn_completed')), ['first'])
    assert.deepEqual(await chat.queued(), ['second'])
  },

  async 'honours a hold across a restart'(test) {
    const chat = await test.openChat()
    ;(await test.kernel.use(Queue)).addHold(chat.chatId, { name: 'test', label: 'a test' })
    await test.restart()
    assert.equal((await chat.queue('held')).state, 'queued')
    ;(await test.kernel.use(Queue)).removeHold(chat.chatId, 'test')
    assert.deepEqual(await chat.texts(), ['held'])
  },

  async 'tells the agent to stop until the owner acts again'(test) {
    const chat = await test.openChat('On it.')
    await chat.act('chat.stop')
    assert.equal((await chat.call('turn_completed')).status, 'stopped')
    await chat.steer('go on')
    assert.deepEqual(getTexts(await chat.call('chat_read')), ['go on'])
  },

  async 'edits, moves, removes, restores and steers queued messages'(test) {
    const chat = await test.openChat('On it.')
    for (const id of ['a', 'b', 'c']) await chat.queue(id, id)
    const { revision } = await chat.act('queue.get', { id: 'a' })
    await chat.act('queue.edit', { id: 'a', text: 'edited', expectedRevision: revision })
    await chat.act('queue.move', { id: 'c', before: 'a' })
    await chat.act('queue.remove', { id: 'b' })
    assert.deepEqual(await chat.queued(), ['c', 'edited'])
    await chat.act('queue.restore', { id: 'b' })
    await chat.act('queue.steer', { id: 'b' })
    assert.deepEqual(await chat.texts(), ['On it.', 'b'])
  },

  async 'rejects a message that was cancelled before it arrived'(test) {
    const chat = await test.openChat()
    await chat.act('chat.cancelSend', { id: 'a' })
    await assert.rejects(chat.queue('late', 'a'), { code: 'send_cancelled' })
  },

  async 'lets the owner remove a hold only if no plugin manages it'(test) {
    const chat = await test.openChat()
    const queue = await test.kernel.use(Queue)
    ;(await getPluginContext(test)).add(ManagedHolds, 'managed')
    for (const name of ['managed', 'orphaned']) queue.addHold(chat.chatId, { name, label: name })
    await assert.rejects(chat.act('chat.liftHold', { name: 'managed' }), { code: 'hold_managed' })
    await chat.act('chat.liftHold', { name: 'orphaned' })
    assert.deepEqual(
      (await chat.summary()).holds.map(({ name }) => name),
      ['managed'],
    )
  },

  async "reports the owner's Stop and a plugin's, and clears each"(test) {
    const chat = await test.openChat()
    const queue = await test.kernel.use(Queue)
    const requests = await recordCalls(test, StopRequested)
    const stops = await recordCalls(test, ChatStopped)
    await chat.act('chat.stop')
    await chat.act('chat.resume')
    assert.equal((await chat.summary()).stopped, false)
    queue.stopChat(chat.chatId, 'Maintenance.')
    assert.deepEqual([requests.length, stops.map(({ reason }) => reason)], [1, [undefined, 'Maintenance.']])
    queue.assignWork(chat.chatId)
    const { stopped, activity } = await chat.summary()
    assert.deepEqual([stopped, activity], [false, 'working'])
  },

  async 'releases a queued message on request once the agent has ended its turn'(test) {
    const chat = await test.openChat('On it.')
    await chat.queue('next')
    const queue = await test.kernel.use(Queue)
    queue.releaseIfDue(chat.chatId)
    assert.deepEqual(await chat.queued(), ['next'])
    ;(await test.kernel.use(Delivery)).endTurn(chat.chatId)
    queue.releaseIfDue(chat.chatId)
    assert.deepEqual(await chat.queued(), [])
  },

  async 'releases an entry only through the plugin of its kind'(test) {
    const chat = await test.openChat()
    const queue = await test.kernel.use(Queue)
    const target = { chatId: chat.chatId, id: 'entry' }
    assert.equal(queue.addEntry({ ...target, text: 'Deploy', kind: 'job', data: 1 }), 'queued')
    const context = await getPluginContext(test)
    context.add(QueueEntryKinds, {
      name: 'job',
      validateText() {},
      release: ({ text, data }) => `${text} ${Number(data)}`,
    })
    queue.editEntry({ ...target, expectedRevision: 1 }, ({ data }) => ({ text: 'Build', data: Number(data) + 1 }))
    queue.releaseIfDue(chat.chatId)
    assert.deepEqual(await chat.texts(), ['Build 2'])

    const workingChat = await test.openChat('On it.')
    queue.addEntry({ chatId: workingChat.chatId, id: 'entry', text: 'Deploy', kind: 'job', data: 1 })
    assert.equal((await test.kernel.use(Delivery)).getBacklog(workingChat.chatId).hasQueuedEntry, true)
    queue.releaseEntryIf(workingChat.chatId, ({ data }) => data === 2)
    assert.deepEqual(await workingChat.queued(), ['Deploy'])
    queue.releaseEntryIf(workingChat.chatId, ({ data }) => data === 1)
    assert.deepEqual(await workingChat.queued(), [])
  },

  async 'calls RequestCompleted only for an open request'(test) {
    const [greetedChat, assignedChat] = [await test.openChat('Hello.'), await test.openChat('Hello.')]
    const completions = await recordCalls(test, RequestCompleted)
    const activityChanges = await recordCalls(test, ActivityChanged)
    const delivery = await test.kernel.use(Delivery)
    ;(await test.kernel.use(Queue)).setRequestOpen(assignedChat.chatId, true)
    for (const { chatId } of [greetedChat, assignedChat]) delivery.endTurn(chatId)
    assert.deepEqual(completions, [{ chatId: assignedChat.chatId }])
    assert.deepEqual(
      activityChanges.map(({ activity }) => activity),
      ['idle', 'idle'],
    )
  },
}
