import { expect, it } from 'vitest'
import { startService, startWorkingChat } from '../../support/service.js'
import { createWorkToolPlugin } from '../../support/work-tool.js'

it('lists pinned chats first, and returns the ids of unread chats beyond the limit', async () => {
  const service = await startService()
  const chats = []
  for (const greeting of ['pinned', 'archived', 'old', 'new']) {
    chats.push(await service.openChat(greeting))
    service.clock.advance(1000)
  }
  await chats[0].act('chat.pin', { pinned: true })
  await chats[1].act('chat.archive', { archived: true })
  const { chats: listed, hasMore, calling } = await service.act('chat.list', { limit: 2 })
  expect([listed.map(({ title }) => title), hasMore]).toEqual([['pinned', 'new'], true])
  expect(new Set(calling)).toEqual(new Set([0, 3, 2].map((n) => chats[n].chatId)))
})

it('unarchives a chat for a question, but not for progress', async () => {
  const { chat } = await startWorkingChat()
  await chat.act('chat.archive', { archived: true })
  await chat.call('chat_write', { message: 'Still at it.' })
  expect((await chat.summary()).archived).toBe(true)
  await chat.call('chat_write', { message: 'Which?', question: true })
  expect((await chat.summary()).archived).toBe(false)
})

it('counts the tool calls between entries', async () => {
  const { chat } = await startWorkingChat({ plugins: [createWorkToolPlugin()] })
  for (const tool of ['build', 'chat_read', 'build']) await chat.call(tool)
  await chat.call('chat_write', { message: 'Built.' })
  await chat.call('build')
  expect([(await chat.messages()).map(({ calls }) => calls), (await chat.summary()).calls]).toEqual([[undefined, 3], 1])
})
