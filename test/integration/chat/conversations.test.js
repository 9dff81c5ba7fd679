import { describe, expect, it } from 'vitest'
import { getTexts } from '../../support/clients.js'
import { startService, startWorkingChat } from '../../support/service.js'
import { createWorkToolPlugin } from '../../support/work-tool.js'

describe('identity', () => {
  it('separates the messages of two conversations on one connection', async () => {
    const service = await startService()
    const chats = await Promise.all([service.openChat(), service.openChat()])
    const waits = await Promise.all(chats.map((chat) => chat.listen('turn_completed')))
    await Promise.all(chats.map((chat) => chat.queue(`for ${chat.chatId}`)))
    for (const [index, { result }] of waits.entries())
      expect(getTexts(await result)).toEqual([`for ${chats[index].chatId}`])
  })

  it('creates one chat for concurrent first calls, and finds it after a restart', async () => {
    const service = await startService()
    const call = service.conversation({ threadId: 't' })
    const results = await Promise.all(['chat_open', 'chat_read', 'chat_open'].map((tool) => call(tool)))
    await service.restart()
    results.push(await call('chat_read'))
    const { chats } = await service.act('chat.list')
    expect(chats).toMatchObject([{ agent: 'Codex' }])
    expect(results.map(({ chatId, handle }) => handle ?? chatId)).toEqual(Array(4).fill(chats[0].id))
  })

  it('resolves the chat by handle, then by ChatGPT session, then by thread', async () => {
    const { conversation } = await startService()
    const getChatId = async (meta, args) => (await conversation(meta)('chat_open', args)).chatId
    const { handle, chatId } = await conversation({})('chat_write', { message: 'Hello.' })
    const bothIds = { 'openai/session': 'same', threadId: 'same' }
    expect(await getChatId(bothIds, { handle })).toBe(chatId)
    expect(await getChatId(bothIds, { handle: '' })).toBe(await getChatId({ 'openai/session': 'same' }))
    expect(await getChatId(bothIds)).not.toBe(await getChatId({ threadId: 'same' }))
  })

  it('tells a client without a conversation id how to get a handle, and creates no chat for it', async () => {
    const service = await startService({ plugins: [createWorkToolPlugin()] })
    const call = service.conversation({})
    for (const tool of ['chat_read', 'chat_await', 'turn_completed']) {
      expect((await call(tool)).error).toEqual({
        code: 'no_conversation',
        message: expect.stringContaining('chat_open'),
      })
    }
    expect((await call('chat_write', { message: 'Hi.', handle: 'guessed' })).error.code).toBe('unknown_handle')
    expect((await call('chat_write')).error.code).toBe('invalid_input')
    expect(await call('build')).toEqual({ built: true })
    expect((await service.act('chat.list')).chats).toEqual([])
  })
})

describe('presence', () => {
  it('is online for three minutes, away until five, then offline, across a restart', async () => {
    const { service, chat } = await startWorkingChat()
    await service.restart()
    const presenceValues = []
    for (const seconds of [179, 1, 119, 1]) {
      service.clock.advance(seconds * 1000)
      presenceValues.push((await chat.summary()).presence)
    }
    expect(presenceValues).toEqual(['online', 'away', 'away', 'offline'])
  })

  it('stays online while a call is in flight', async () => {
    let resolveBuild
    const plugin = createWorkToolPlugin(() => new Promise((resolve) => (resolveBuild = resolve)))
    const { service, chat } = await startWorkingChat({ plugins: [plugin] })
    const buildCall = chat.call('build')
    await expect.poll(() => resolveBuild).toBeDefined()
    service.clock.advance(3600_000)
    expect((await chat.summary()).presence).toBe('online')
    resolveBuild({})
    await buildCall
    service.clock.advance(179_000)
    expect((await chat.summary()).presence).toBe('online')
  })
})

describe('the chat list', () => {
  it("uses the owner's title, else the agent's title, else the first request", async () => {
    const { chat } = await startWorkingChat()
    const titles = []
    async function recordAfter(step) {
      await step
      titles.push((await chat.summary()).title)
    }
    await recordAfter(chat.queue('private'))
    await recordAfter(chat.steer('## Fix the\n**login** `form`'))
    await recordAfter(chat.steer('and more'))
    await recordAfter(chat.call('chat_open', { title: 'Login' }))
    await recordAfter(chat.act('chat.rename', { title: 'Mine' }))
    await recordAfter(chat.act('chat.rename', { title: ' ' }))
    expect(titles).toEqual(['On it.', 'Fix the login form', 'Fix the login form', 'Login', 'Mine', 'Login'])
  })

  it('is unread only if an agent message follows the last read seq', async () => {
    const { chat } = await startWorkingChat()
    const unreadValues = []
    async function recordAfter(step) {
      await step
      unreadValues.push((await chat.summary()).unread)
    }
    await recordAfter(chat.act('chat.markRead', { seq: 99 }))
    await recordAfter(chat.steer('mine'))
    await recordAfter(chat.call('chat_write', { message: 'Theirs.' }))
    await recordAfter(chat.act('chat.markRead', { seq: 2 }))
    await recordAfter(chat.act('chat.markRead', { seq: 3 }))
    await recordAfter(chat.act('chat.markRead', { seq: 1 }))
    expect(unreadValues).toEqual([false, false, true, true, false, false])
  })
})
