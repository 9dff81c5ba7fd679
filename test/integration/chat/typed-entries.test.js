import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { definePlugin } from '../../../kernel/index.ts'
import { Chat, MAX_ENTRY_DATA_BYTES, MessageAdded } from '../../../plugins/contracts/index.ts'
import { startWorkingChat } from '../../support/service.js'

const ENTRY = { role: 'agent', text: 'Ran the linter', kind: 'lint', data: { rule: 'zanzibar', lines: [1, 2] } }

async function startWithEntry(options) {
  const { service, chat } = await startWorkingChat(options)
  const { postEntry } = await service.kernel.use(Chat)
  postEntry(chat.chatId, ENTRY)
  return { service, chat, postEntry }
}

const listFilesContaining = (directory, text) =>
  readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(text))
    .map(({ name }) => name)

it('returns kind and data to the owner and to plugins, also after a restart', async () => {
  const addedMessages = []
  const plugin = definePlugin({
    name: 'listener',
    setup: (ctx) => ctx.on(MessageAdded, ({ message }) => void addedMessages.push(message)),
  })
  const { service, chat } = await startWithEntry({ plugins: [plugin] })
  expect(addedMessages.at(-1)).toMatchObject(ENTRY)
  await service.restart()
  expect((await chat.act('chat.view')).messages.at(-1)).toMatchObject(ENTRY)
  expect((await chat.act('chat.messages')).messages.at(-1)).toMatchObject(ENTRY)
})

it('publishes kind and data in chat.changed', async () => {
  const { service, chat, postEntry } = await startWithEntry()
  await service.clock.pass(0)
  const { cursor } = await service.act('events.poll', { after: -1 })
  postEntry(chat.chatId, ENTRY)
  const { events } = await service.act('events.poll', { after: cursor })
  expect(events).toMatchObject([{ type: 'chat.changed', data: { messages: [ENTRY] } }])
})

it.each([null, false, 0, ''])('stores %j as data', async (data) => {
  const { chat, postEntry } = await startWithEntry()
  postEntry(chat.chatId, { ...ENTRY, data })
  expect((await chat.messages()).at(-1).data).toBe(data)
})

it('gives only the text to CHAT.md, search and a new conversation', async () => {
  const { service, chat } = await startWithEntry()
  await service.clock.pass(10_000)
  await expect.poll(() => listFilesContaining(service.home, ENTRY.text)).toContain('CHAT.md')
  expect(listFilesContaining(service.home, 'zanzibar')).not.toContain('CHAT.md')
  await expect
    .poll(async () => JSON.stringify(await service.act('search.query', { text: 'linter' })))
    .toContain(chat.chatId)
  expect(JSON.stringify(await service.act('search.query', { text: 'zanzibar' }))).not.toContain(chat.chatId)
  const { continuationToken } = await chat.act('chat.handoff')
  const context = await service.conversation()('continue_task', { continuationToken })
  expect(context.lastReply).toBe(ENTRY.text)
  expect(JSON.stringify(context)).not.toContain('zanzibar')
})

it('erases data with the chat', async () => {
  const { service, chat } = await startWithEntry()
  expect(listFilesContaining(service.home, 'zanzibar')).not.toEqual([])
  await chat.act('chat.delete')
  await service.clock.pass(60_000)
  await expect.poll(() => listFilesContaining(service.home, 'zanzibar')).toEqual([])
})

it('rejects data over the limit, and data without a kind', async () => {
  const { chat, postEntry } = await startWithEntry()
  const postData = (data) => postEntry(chat.chatId, { ...ENTRY, data })
  const largestData = 'é'.repeat(MAX_ENTRY_DATA_BYTES / 2 - 1)
  postData(largestData)
  expect(() => postData(`${largestData}a`)).toThrow(expect.objectContaining({ code: 'entry_too_large' }))
  expect(() => postEntry(chat.chatId, { ...ENTRY, kind: undefined })).toThrow(/kind/)
  expect((await chat.messages()).at(-1).data).toBe(largestData)
})

it.each(['user', 'note', undefined])('rejects an entry with the role %s', async (role) => {
  const { chat, postEntry } = await startWithEntry()
  expect(() => postEntry(chat.chatId, { role, text: 'Deploy it.' })).toThrow(/role/)
  expect(await chat.texts()).not.toContain('Deploy it.')
})
