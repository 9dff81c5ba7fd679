import { describe, expect, it } from 'vitest'
import { definePlugin } from '../../../kernel/index.ts'
import { MessageAdded, Queue } from '../../../plugins/contracts/index.ts'
import { getTexts } from '../../support/clients.js'
import { startService, startWorkingChat } from '../../support/service.js'
import { createWorkToolPlugin } from '../../support/work-tool.js'

const getActivity = async (chat) => (await chat.summary()).activity

describe('the queue', () => {
  it('stays private while the agent works, then releases one message at a time', async () => {
    const { chat } = await startWorkingChat({ plugins: [createWorkToolPlugin()] })
    for (const text of ['secret one', 'secret two']) expect((await chat.send(text)).state).toBe('queued')
    const calls = [
      ['chat_open'],
      ['chat_read'],
      ['chat_read', { seq: 2 }],
      ['chat_write', { message: 'Busy.' }],
      ['build'],
    ]
    for (const [tool, args] of calls) expect(JSON.stringify(await chat.call(tool, args))).not.toContain('secret')

    expect((await chat.call('turn_completed', { seen: 0 })).messages).toEqual([{ seq: 3, text: 'secret one' }])
    expect(getTexts(await chat.call('turn_completed', { seen: 0 }))).toEqual(['secret one'])
    expect(getTexts(await chat.call('chat_write', { message: 'Done.', seen: 3 }))).toEqual([])
    expect(getTexts(await chat.call('turn_completed', { seen: 3 }))).toEqual(['secret two'])
  })

  it('releases a message immediately when the chat is idle, and queues the next', async () => {
    const chat = await (await startService()).openChat()
    expect([(await chat.queue('a')).state, (await chat.queue('b')).state]).toEqual(['saved', 'queued'])
  })

  it('is not released by a question, but the answer bypasses it', async () => {
    const { service, chat } = await startWorkingChat()
    await chat.queue('next task')
    const { result } = await chat.listen('chat_await')
    service.clock.advance(55_000)
    expect((await result).status).toBe('timeout')
    await service.crash()
    expect((await chat.queue('the answer')).state).toBe('saved')
    expect((await chat.queue('an afterthought')).state).toBe('queued')
    expect(getTexts(await chat.call('chat_await'))).toEqual(['the answer'])
  })

  it('stays private while the agent is inactive, and is released at its next call', async () => {
    const service = await startService()
    const chat = await service.openChat()
    service.clock.advance(240_000)
    expect((await chat.queue('still there?')).state).toBe('queued')
    expect(await chat.summary()).toMatchObject({ silent: true, activity: 'idle' })
    expect(getTexts(await chat.call('chat_read'))).toEqual(['still there?'])
  })

  it("is blocked by a plugin's hold, across a crash, until the hold is removed", async () => {
    const { service, chat } = await startWorkingChat()
    const queue = await service.kernel.use(Queue)
    queue.addHold(chat.chatId, { name: 'review', label: 'the review' })
    await chat.queue('next')
    await service.crash()
    const { result } = await chat.listen('turn_completed')
    expect(await chat.queued()).toEqual(['next'])
    const restartedQueue = await service.kernel.use(Queue)
    restartedQueue.removeHold(chat.chatId, 'review')
    expect(getTexts(await result)).toEqual(['next'])
  })

  it('keeps a message when a listener throws during its release', async () => {
    const rejectOwnerMessage = ({ message }) => expect(message.role).not.toBe('user')
    const plugin = definePlugin({ name: 'rejecter', setup: (ctx) => ctx.on(MessageAdded, rejectOwnerMessage) })
    const { chat } = await startWorkingChat({ plugins: [plugin] })
    await chat.queue('next')
    expect((await chat.call('turn_completed')).error.code).toBe('internal')
    expect([await chat.queued(), await getActivity(chat)]).toEqual([['next'], 'working'])
  })

  it('accepts 512 messages, and states that limit in the error', async () => {
    const { chat } = await startWorkingChat()
    for (let batch = 0; batch < 16; batch++) await Promise.all(Array.from({ length: 32 }, () => chat.queue('task')))
    await expect(chat.queue('one more', 'late')).rejects.toThrow('limit of 512 messages')
    expect((await chat.steer('one more', 'late')).state).toBe('saved')
  })
})

describe('a queued message', () => {
  it('is edited by revision, and a repeated edit or send changes nothing', async () => {
    const { chat } = await startWorkingChat()
    await chat.queue('draft', 'a')
    const edit = (text) => chat.act('queue.edit', { id: 'a', text, expectedRevision: 1 })
    for (let attemptIndex = 0; attemptIndex < 2; attemptIndex++)
      expect(await edit('final')).toEqual({ id: 'a', text: 'final', revision: 2 })
    await expect(edit('from another tab')).rejects.toMatchObject({ code: 'stale_revision' })
    await chat.queue('draft', 'a')
    expect(await chat.queued()).toEqual(['final'])
  })

  it('reports that it was released or removed when an edit arrives afterwards', async () => {
    const { chat } = await startWorkingChat()
    for (const id of ['released', 'trashed', 'kept']) await chat.queue(id, id)
    for (let attemptIndex = 0; attemptIndex < 2; attemptIndex++) await chat.act('queue.steer', { id: 'released' })
    for (let attemptIndex = 0; attemptIndex < 2; attemptIndex++) await chat.act('queue.remove', { id: 'trashed' })
    const getEditErrorCode = (id) =>
      chat.act('queue.edit', { id, text: 'x', expectedRevision: 1 }).catch(({ code }) => code)
    expect(await Promise.all(['released', 'trashed', 'never'].map(getEditErrorCode))).toEqual([
      'already_released',
      'message_removed',
      'unknown_message',
    ])
    await expect(chat.act('queue.remove', { id: 'released' })).rejects.toMatchObject({ code: 'already_released' })
    expect((await chat.queue('trashed', 'trashed')).state).toBe('removed')
    expect([await chat.queued(), getTexts(await chat.call('chat_read'))]).toEqual([['kept'], ['released']])
  })
})

describe('activity', () => {
  it('tracks tool calls: a work call ends a plain wait, but not a question', async () => {
    const service = await startService({ plugins: [createWorkToolPlugin()] })
    const chat = await service.openChat()
    const activities = [await getActivity(chat)]
    async function recordAfter(step) {
      await step
      activities.push(await getActivity(chat))
    }
    await recordAfter(chat.call('chat_read'))
    await recordAfter(chat.call('build'))
    await recordAfter(chat.listen('chat_await'))
    await recordAfter(chat.call('chat_write', { message: 'Never mind.' }))
    await recordAfter(chat.call('chat_write', { message: 'Which?', question: true }))
    await recordAfter(chat.call('build'))
    await recordAfter(chat.call('chat_write', { message: 'Meanwhile…' }))
    await recordAfter(chat.listen('turn_completed'))
    expect(activities.join(' ')).toBe('idle idle working waiting working waiting waiting waiting waiting')
  })

  it('does not wait on a question whose call returned a message', async () => {
    const { chat } = await startWorkingChat()
    await chat.steer('use blue')
    expect(getTexts(await chat.call('chat_write', { message: 'Which colour?', question: true }))).toEqual(['use blue'])
    expect(await getActivity(chat)).toBe('working')
    expect((await chat.send('dark blue, then')).state).toBe('saved')
  })
})

describe('Stop', () => {
  it('keeps an unread message until Resume', async () => {
    const { chat } = await startWorkingChat()
    await chat.steer('urgent')
    await chat.act('chat.stop')
    expect(await chat.call('turn_completed', { seen: 2 })).toMatchObject({ status: 'stopped', messages: [] })
    expect(await getActivity(chat)).toBe('working')
    await chat.act('chat.resume')
    expect(getTexts(await chat.call('chat_read', { seen: 0 }))).toEqual(['urgent'])
  })

  it('ends the wait, holds the queue and shows in every result until the owner acts', async () => {
    const { service, chat } = await startWorkingChat({ plugins: [createWorkToolPlugin()] })
    await chat.queue('next')
    const { result } = await chat.listen('chat_await')
    await chat.act('chat.stop')
    expect((await result).status).toBe('stopped')
    await service.crash()
    for (const tool of ['chat_open', 'chat_read', 'chat_await', 'turn_completed']) {
      expect(await chat.call(tool)).toMatchObject({
        status: 'stopped',
        messages: [],
        next: expect.stringContaining('Stop'),
      })
    }
    for (const tool of ['build', 'chat_write']) expect((await chat.call(tool)).notice).toContain('Stop')

    expect((await chat.send('do this instead')).state).toBe('saved')
    expect(await chat.call('build')).toEqual({ built: true, notice: expect.stringContaining('call chat_read') })
    expect([getTexts(await chat.call('chat_read')), await chat.queued()]).toEqual([['do this instead'], ['next']])
  })
})

it('rejects every action on a chat that does not exist', async () => {
  const chat = (await startService()).chatWith('nope')
  const actions = [
    ...['chat.view', 'chat.messages', 'chat.stop', 'chat.resume', 'queue.list'].map((name) => [name]),
    ...['queue.get', 'queue.remove', 'queue.steer', 'queue.move'].map((name) => [name, { id: 'a' }]),
    ['chat.send', { id: 'a', text: 'a' }],
    ['chat.rename', { title: 'a' }],
    ['chat.markRead', { seq: 1 }],
  ]
  for (const [name, input] of actions)
    await expect(chat.act(name, input)).rejects.toMatchObject({ code: 'unknown_chat' })
})
