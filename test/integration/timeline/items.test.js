import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { startTimelineChat } from './support.js'

const DAY_MS = 86_400_000
const getIds = (items) => items.map(({ id }) => id)

it('places each item after the entry at its start, and leaves the transcript unchanged', async () => {
  const { service, chat, saveItem, appendOutput, listItems, getItem } = await startTimelineChat()
  await chat.act('chat.markRead', { seq: 1 })
  saveItem({ id: 'test', kind: 'command', title: 'npm test' })
  appendOutput('test', '\x1b[3')
  appendOutput('test', '1m1 failed\x1b[0m\r\n')
  await chat.steer('Also lint')
  saveItem({ id: 'edit', kind: 'file_change', title: 'a.js', diff: '-a\n+b\n', status: 'denied', parentId: 'test' })
  saveItem({ id: 'test', status: 'failed', exitCode: 1, title: undefined })
  appendOutput('test', 'after the end')
  saveItem({ id: 'no kind', status: 'completed' })

  for (const restart of [async () => {}, service.restart]) {
    await restart()
    expect(await listItems()).toMatchObject([
      { id: 'test', kind: 'command', title: 'npm test', status: 'failed', exitCode: 1, seq: 1 },
      { id: 'edit', kind: 'file_change', status: 'denied', parentId: 'test', seq: 2 },
    ])
    expect((await getItem('test')).output).toBe('1 failed\n')
    expect((await getItem('edit')).diff).toBe('-a\n+b\n')
    expect((await chat.act('timeline.view', { fromSeq: 0 })).groups).toEqual([
      { seq: 1, stepCount: 1, textCount: 0, failedCount: 1, deniedCount: 0, interruptedCount: 0 },
      { seq: 2, stepCount: 1, textCount: 0, failedCount: 0, deniedCount: 1, interruptedCount: 0 },
    ])
  }
  expect(await chat.texts()).toEqual(['On it.', 'Also lint'])
  expect((await chat.summary()).unread).toBe(false)
})

it('pages over saved and unsaved items, and rejects an unknown chat or item', async () => {
  const { service, services, chat, saveItem, listItems, getItem } = await startTimelineChat()
  for (const id of 'abc') saveItem({ id, kind: 'text', status: 'completed' })
  await service.clock.pass(1000)
  await chat.steer('Next')
  for (const id of 'de') saveItem({ id, kind: 'tool', status: 'completed' })
  services.timeline.removeItem(chat.chatId, 'c')

  expect(await chat.act('timeline.list', { limit: 3 })).toMatchObject({ hasOlder: true })
  expect(getIds(await listItems({ limit: 3 }))).toEqual(['b', 'd', 'e'])
  expect(getIds(await listItems({ before: 'e', limit: 2 }))).toEqual(['b', 'd'])
  expect(getIds(await listItems({ seq: 1, before: 'e' }))).toEqual(['a', 'b'])
  expect(await chat.act('timeline.list', { seq: 2, limit: 2 })).toMatchObject({ hasOlder: false })
  await expect(getItem('c')).rejects.toMatchObject({ code: 'unknown_item' })
  await expect(service.act('timeline.list', { chatId: 'missing' })).rejects.toMatchObject({ code: 'unknown_chat' })
  const otherChat = await service.openChat()
  await expect(otherChat.act('timeline.get', { id: 'a' })).rejects.toMatchObject({ code: 'unknown_item' })
})

it('saves deltas in batches, and marks the items that a crash left running as interrupted', async () => {
  const { service, saveItem, appendOutput, getItem, countRows } = await startTimelineChat()
  saveItem({ id: 'build', kind: 'command', title: 'make' })
  for (let index = 0; index < 1000; index++) appendOutput('build', 'x'.repeat(100))
  await service.clock.pass(0)
  expect(countRows()).toBe(0)
  await service.clock.pass(1000)
  await service.crash()
  const { status, output } = await getItem('build')
  expect(status).toBe('interrupted')
  expect(output).toBe(`${'x'.repeat(16_000)}\n[… 68,000 characters omitted …]\n${'x'.repeat(16_000)}`)
})

it('serves items from memory while the disk is full, and saves them afterwards', async () => {
  const { service, services, saveItem, listItems, countRows } = await startTimelineChat()
  services.db.prepare('PRAGMA max_page_count = 1').get()
  for (let index = 0; index < 1100; index++)
    saveItem({ id: `${index}`, kind: 'tool', status: 'completed', output: 'x'.repeat(2000) })
  await service.clock.pass(20_000)
  expect(countRows()).toBe(0)
  expect(getIds(await listItems({ limit: 1 }))).toEqual(['1099'])
  expect(service.logged.filter(({ msg }) => msg.includes('timeline'))).toHaveLength(1)
  services.db.prepare('PRAGMA max_page_count = 1000000').get()
  await service.clock.pass(5000)
  expect(countRows()).toBe(1000)
})

it('prunes finished items after 30 days', async () => {
  const { service, saveItem, listItems, countRows } = await startTimelineChat()
  for (let index = 0; index < 450; index++) saveItem({ id: `${index}`, kind: 'tool', status: 'completed' })
  saveItem({ id: 'running', kind: 'command' })
  await service.clock.pass(1000)
  service.clock.jump(31 * DAY_MS)
  saveItem({ id: 'recent', kind: 'tool', status: 'completed' })
  await service.clock.pass(60_000)
  await expect.poll(async () => getIds(await listItems())).toEqual(['running', 'recent'])
  expect(countRows('timeline_groups')).toBe(1)
})

it('prunes the items of a chat beyond its latest 100,000', async () => {
  const { service, services, saveItem, listItems } = await startTimelineChat()
  for (const id of 'ab') saveItem({ id, kind: 'tool', status: 'completed' })
  await service.clock.pass(1000)
  services.db.prepare("UPDATE timeline_items SET position = 100000 WHERE id = 'b'").run()
  saveItem({ id: 'c', kind: 'tool', status: 'completed' })
  await service.clock.pass(1000)
  expect(getIds(await listItems())).toEqual(['b', 'c'])
})

it('erases the items of a deleted chat, and ignores its later events', async () => {
  const { service, chat, saveItem, appendOutput, countRows } = await startTimelineChat()
  saveItem({ id: 'saved', kind: 'command', title: 'cat key', output: 'confidential-output' })
  await service.clock.pass(1000)
  saveItem({ id: 'unsaved', kind: 'command', output: 'confidential-output' })
  await chat.act('chat.delete')
  saveItem({ id: 'late', kind: 'command', output: 'confidential-output' })
  appendOutput('saved', 'confidential-output')
  await service.clock.pass(1000)
  expect([countRows(), countRows('timeline_groups')]).toEqual([0, 0])
  expect(await service.act('timeline.listActivity')).toEqual({ chats: [] })
  const listLeakingFiles = () =>
    readdirSync(service.home, { withFileTypes: true }).filter(
      (file) => file.isFile() && readFileSync(join(service.home, file.name)).includes('confidential-output'),
    )
  await expect.poll(listLeakingFiles).toEqual([])
})
