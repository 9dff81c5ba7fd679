import { existsSync, mkdirSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { Db, OwnerActions } from '../../../plugins/contracts/index.ts'
import { startBuiltService } from '../../support/built.js'
import { openChatFile } from '../../support/chat-files.js'
import { writeTestFile } from '../../support/directories.js'
import { startService, startWorkingChat } from '../../support/service.js'

async function listTablesContaining(service, chatId) {
  const db = await service.kernel.use(Db)
  const tables = db.prepare("SELECT name FROM sqlite_schema WHERE type = 'table' AND name != 'search_index'").all()
  const names = tables.map(({ name }) => String(name))
  return names.filter((name) => JSON.stringify(db.prepare(`SELECT * FROM ${name}`).all()).includes(chatId))
}

async function importChat(service, count, word) {
  const { chatId } = await service.act('import.chat', { key: 'long', createdAt: 1, restore: true })
  for (let offset = 0; offset < count; offset += 100) {
    const buildRecord = (_, index) => ({ kind: 'message', id: `m${offset + index}`, role: 'agent', text: word, at: 1 })
    await service.act('import.add', { chatId, records: Array.from({ length: 100 }, buildRecord) })
  }
  await service.act('search.query', { text: word })
  return chatId
}

const searchMessages = async (service, text) => (await service.act('search.query', { text })).hits

it("deletes a chat with its files and every plugin's rows, and ends its wait", async () => {
  const { service, chat } = await startWorkingChat()
  await chat.sendFiles('later', [await chat.upload('a.txt', 'a')], 'queue')
  await chat.sendFiles('now', [await chat.upload('b.txt', 'b')])
  await chat.call('chat_read')
  await chat.call('goal_set', { requestId: 'a', expectedRevision: 0, markdown: 'Ship' })
  await chat.call('rollout_update', { requestId: 'a', status: 'On', progress: '', nextSteps: '' })
  await chat.act('chat.handoff')
  const file = openChatFile(service, chat, 'rollout.md')
  await file.waitForText('Report 1')
  await chat.act('search.query', { text: 'on' })
  const { result } = await chat.listen('chat_await')

  await chat.act('chat.delete')
  expect((await result).status).toBe('cancelled')
  await file.poll(() => existsSync(file.directory)).toBe(false)
  await expect.poll(() => readdirSync(join(service.home, 'uploads'))).toEqual([])
  service.clock.advance(3600_000)
  await expect.poll(() => listTablesContaining(service, chat.chatId)).toEqual([])
  expect(service.logged).toEqual([])
})

it('hides a long chat immediately, serves others during the purge, and resumes the purge after a restart', async () => {
  // Bypass HTTP, so that only one purge batch runs during each action.
  const inProcessClient = {}
  function setup(ctx) {
    inProcessClient.act = async (name, input) => ctx.find(OwnerActions, name).run(input)
  }
  const { service, chat } = await startWorkingChat({ plugins: [{ name: 'direct', setup }] })
  await chat.steer('needle')
  const chatId = await importChat(service, 2000, 'needle')
  await inProcessClient.act('chat.delete', { chatId })
  await inProcessClient.act('chat.send', { chatId: chat.chatId, id: 'meanwhile', text: 'Hello' })
  expect(await searchMessages(inProcessClient, 'needle')).toMatchObject([{ chatId: chat.chatId }])
  await expect(inProcessClient.act('chat.messages', { chatId })).rejects.toThrow('no chat')
  expect(await listTablesContaining(service, chatId)).toEqual(
    expect.arrayContaining(['chat_messages', 'search_entries']),
  )

  await service.restart()
  await expect.poll(() => listTablesContaining(service, chatId), { interval: 200 }).toEqual([])
  expect(await searchMessages(service, 'needle')).toMatchObject([{ chatId: chat.chatId }])
  expect(service.logged).toEqual([])
})

it('imports a chat again while its deleted copy is still being purged', async () => {
  const service = await startService()
  await service.act('chat.delete', { chatId: await importChat(service, 2000, 'before') })
  const chatId = await importChat(service, 300, 'after')
  await openChatFile(service, { chatId }, 'CHAT.md').waitForText('after')
  await service.restart()
  const { messages } = await service.act('chat.messages', { chatId, limit: 1000 })
  expect(messages.map(({ text }) => text)).toEqual(Array(300).fill('after'))
  expect([(await searchMessages(service, 'before')).length, (await searchMessages(service, 'after')).length]).toEqual([
    0, 50,
  ])
})

it('finds none of hundreds of chats that were deleted while search was disabled', async () => {
  const { service, chat } = await startWorkingChat()
  await chat.steer('needle')
  const createMatchingChat = async () => {
    const { chatId } = await service.act('chat.create')
    return service.act('chat.send', { chatId, id: 'a', text: 'needle', mode: 'steer' }).then(() => chatId)
  }
  const ids = await Promise.all(Array.from({ length: 350 }, createMatchingChat))
  await searchMessages(service, 'needle')
  service.configure({ plugins: { search: false } })
  await service.restart()
  await Promise.all(ids.map((chatId) => service.act('chat.delete', { chatId })))
  service.configure({})
  await service.restart()
  expect(await searchMessages(service, 'needle')).toMatchObject([{ chatId: chat.chatId }])
})

it("removes a deleted chat's directory after SIGKILL, and keeps unknown directories", async () => {
  const service = await startBuiltService()
  const { chatId } = await service.openChat('On it.')
  const chatsDirectory = join(service.home, 'chats')
  await expect.poll(() => existsSync(join(chatsDirectory, chatId, 'CHAT.md'))).toBe(true)
  mkdirSync(join(chatsDirectory, 'unknown'))
  // Enough files that SIGKILL arrives before their deletion finishes.
  for (let fileIndex = 0; fileIndex < 2000; fileIndex++) writeTestFile(chatsDirectory, `${chatId}/${fileIndex}`, '')
  await service.act('chat.delete', { chatId })
  await service.stop('SIGKILL')
  await service.start()
  await expect.poll(() => readdirSync(chatsDirectory)).toEqual(['unknown'])
})
