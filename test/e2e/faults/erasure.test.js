import { appendFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { execaSync } from 'execa'
import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { runBackchannel } from '../../support/built.js'
import { openChatFile } from '../../support/chat-files.js'
import { createTempDirectory } from '../../support/directories.js'
import { startService, startWorkingChat } from '../../support/service.js'
import { restoreReleasedDataDirectory } from '../../support/released-data.js'
import { openNotesDatabase } from '../../integration/storage/support.js'

/** The search index prefix-compresses its terms, so the tests search only for the secret's suffix. */
const MARKER = 'qzxjvkw'
const SECRET = `secret${MARKER}`

/**
 * The files under `directory` that contain `text`. Another process reads them, because closing a file here would release
 * the locks that the service in this process holds on it.
 */
function findFiles(directory, text = MARKER) {
  const { stdout, exitCode } = execaSync('grep', ['-rlaF', text, '.'], { cwd: directory, reject: false })
  expect(exitCode).toBeLessThan(2)
  return stdout.split('\n').filter(Boolean)
}

async function createBackup(service) {
  const directory = createTempDirectory()
  expect(await runBackchannel(service.home, 'backup', directory)).toMatchObject({ exitCode: 0 })
  return directory
}

/** Restarts the service with the `plugins` config key, deletes `chat`, and returns a backup made afterwards. */
async function deleteWithPluginsOff(service, chat, plugins) {
  await service.stop()
  service.configure({ plugins })
  await service.start()
  await chat.act('chat.delete')
  return createBackup(service)
}

it('erases a trashed and an edited queued message before it responds', async () => {
  const { service, chat } = await startWorkingChat()
  await chat.queue('Stays in the queue')
  await chat.queue(`${SECRET} ${'padding '.repeat(2000)} ${SECRET}`, 'trashed')
  expect(findFiles(service.home)).not.toEqual([])
  await chat.act('queue.remove', { id: 'trashed' })
  expect(findFiles(service.home)).toEqual([])

  await chat.queue(`The password is ${SECRET}`, 'edited')
  await chat.act('queue.edit', { id: 'edited', text: 'Ask me for it', expectedRevision: 1 })
  expect(findFiles(service.home)).toEqual([])
  expect(await chat.queued()).toEqual(['Stays in the queue', 'Ask me for it'])
})

it('erases a deleted chat from every file and from a backup, and keeps the other chats', async () => {
  // Nothing listens at this URL, so the alert stays in the outbox.
  const config = { agentChat: { notifications: { urls: ['json://127.0.0.1:1/'] } } }
  const { service, chat: keptChat } = await startWorkingChat({ config })
  const chat = await service.openChat(`Greeting ${SECRET}`)
  const file = openChatFile(service, chat, 'CHAT.md')
  for (let index = 0; index < 20; index++) await Promise.all([chat.steer(SECRET), keptChat.steer(`Kept ${index}`)])
  await chat.sendFiles(`${SECRET} `.repeat(2000), [await chat.upload(`${SECRET}.txt`, SECRET)])
  await chat.act('goal.set', { markdown: SECRET })
  await chat.send('/goal')
  await chat.sendFiles(SECRET, [await chat.upload('queued.txt', SECRET)], 'queue')
  await file.waitForText('end of message 22')
  appendFileSync(file.path, `Appended ${SECRET}\n`)
  await file.waitForText('end of message 23')
  writeFileSync(file.path, `Set aside ${SECRET}`)
  await file.poll(file.listEditedCopies).toHaveLength(1)
  while ((await chat.call('chat_read')).messages?.length);
  await chat.call('chat_write', { message: `Use ${SECRET}?`, options: [SECRET], requestId: 'question' })
  await service.clock.pass(5000)
  expect((await service.act('search.query', { text: SECRET })).hits).not.toEqual([])

  await chat.act('chat.delete')
  expect(findFiles(await createBackup(service))).toEqual([])
  expect(findFiles(service.home)).toEqual([])
  expect((await service.act('search.query', { text: 'kept' })).hits).toHaveLength(20)
})

it('erases a deleted chat from the data of plugins that are off', async () => {
  const config = { agentChat: { notifications: { urls: ['json://127.0.0.1:1/'] } } }
  const { service, chat } = await startWorkingChat({ config })
  await chat.sendFiles(SECRET, [await chat.upload(`${SECRET}.txt`, SECRET)])
  await chat.act('goal.set', { markdown: SECRET })
  await chat.call('chat_read')
  expect(
    await chat.call('rollout_update', { requestId: 'a', progress: SECRET, nextSteps: SECRET, status: SECRET }),
  ).toMatchObject({ status: 'ok' })
  await chat.call('chat_write', { message: `Use ${SECRET}?`, options: [SECRET], requestId: 'question' })
  await service.clock.pass(5000)
  expect((await service.act('search.query', { text: SECRET })).hits).not.toEqual([])
  await deleteWithPluginsOff(service, chat, { goals: false, rollout: false, attachments: false, notifications: false })
  expect(findFiles(service.home)).toEqual([])
})

it('erases the files and index entries of a deleted chat while their plugins are off', async () => {
  const { service, chat } = await startWorkingChat()
  const keptChat = await service.openChat('Kept')
  await keptChat.sendFiles('', [await keptChat.upload('kept.txt', 'kept content')])
  await chat.sendFiles(SECRET, [await chat.upload('released.txt', SECRET)])
  await chat.sendFiles('later', [await chat.upload('queued.txt', SECRET)], 'queue')
  await openChatFile(service, chat, 'CHAT.md').waitForText(SECRET)
  await service.act('search.query', { text: SECRET })

  const backup = await deleteWithPluginsOff(service, chat, { search: false, journals: false, attachments: false })
  expect([findFiles(service.home), findFiles(backup)]).toEqual([[], []])
  expect(findFiles(service.home, 'kept content')).toHaveLength(1)

  service.configure({})
  await service.restart()
  expect((await service.act('search.query', { text: 'kept' })).hits).toHaveLength(1)
})

it('finishes a deletion before the service stops', async () => {
  const service = await startService()
  const chat = await service.openChat(SECRET)
  await service.act('search.query', { text: SECRET })
  await chat.act('chat.delete')
  await service.stop()
  expect(findFiles(service.home)).toEqual([])
})

it('reports that a backup contains a chat whose deletion was interrupted', async () => {
  const { home, kernel } = await openNotesDatabase()
  await kernel.stop()
  new Sqlite(join(home, 'backchannel.db')).exec("INSERT INTO storage_erasures VALUES ('chat.a')").close()
  expect((await runBackchannel(home, 'backup', createTempDirectory())).stdout).toContain('deletion was interrupted')
})

it('keeps a workspace that is still inside the directory of a deleted chat', async () => {
  // That plugin would move the workspace out first.
  const { service, chat } = await startWorkingChat({ config: { plugins: { 'driver-command': false } } })
  const file = openChatFile(service, chat, 'CHAT.md')
  await file.waitForText('On it.')
  mkdirSync(join(file.directory, 'workspace'))
  await chat.act('chat.delete')
  await service.stop()
  expect(readdirSync(file.directory)).toEqual(['workspace'])
})

it('erases what version 0.1.0 left in free pages and in the index, from a backup and at the first start', async () => {
  const service = await startService()
  await service.stop()
  restoreReleasedDataDirectory(service.home)
  // The statements of 0.1.0, with its settings.
  const sqlite = new Sqlite(join(service.home, 'backchannel.db'))
  sqlite
    .prepare("INSERT INTO chat_messages (chatId, seq, id, role, at, text) VALUES ('gone', 1, 'a', 'user', 1, ?)")
    .run(SECRET.repeat(2000))
  sqlite.prepare("INSERT INTO search_index (rowid, text, chat) VALUES (1000, ?, 'gone')").run(SECRET)
  sqlite.exec("DELETE FROM chat_messages WHERE chatId = 'gone'; DELETE FROM search_index WHERE rowid = 1000").close()
  expect(findFiles(service.home)).toEqual(['./backchannel.db'])

  expect(findFiles(await createBackup(service))).toEqual([])
  await service.start()
  await expect.poll(() => findFiles(service.home)).toEqual([])
})

/** Notes of 20 interleaved groups, whose uneven sizes make SQLite rebalance pages when a group is deleted. */
async function generateNotes() {
  const noteSpecs = await fc.sample(fc.noBias(fc.tuple(fc.nat(19), fc.integer({ min: 1, max: 40 }))), {
    numRuns: 6000,
    seed: 1,
  })
  return noteSpecs.map(([group, repeatCount]) => `<group ${group}>`.repeat(repeatCount))
}

it('erases what a version of SQLite before 3.55 left in the file, at the next start', async () => {
  const { home, kernel, addNote } = await openNotesDatabase()
  addNote(SECRET)
  await kernel.stop()
  const file = join(home, 'backchannel.db')
  new Sqlite(file).exec('PRAGMA secure_delete = OFF; DELETE FROM notes WHERE rowid = 1').close()
  const bytes = readFileSync(file)
  // The header field with the version of the library that last wrote the file.
  bytes.writeUInt32BE(3_054_001, 96)
  writeFileSync(file, bytes)
  expect(findFiles(home)).toEqual(['./backchannel.db'])
  await openNotesDatabase(home)
  expect(findFiles(home)).toEqual([])
})

/** Deletes each group of `notes` in turn, and expects its bytes to be gone and the other rows to be unchanged. */
function expectGroupsErased({ home, db }, notes) {
  const deleteMatching = db.prepare('DELETE FROM notes WHERE text LIKE ? LIMIT 200')
  const selectAll = db.prepare('SELECT text FROM notes ORDER BY rowid')
  for (let group = 0; group < 20; group++) {
    const tag = `<group ${group}>`
    db.transaction(() => {
      while (deleteMatching.run(`${tag}%`).changes > 0);
      db.eraseDeleted()
    })
    notes = notes.filter((text) => !text.startsWith(tag))
    expect(findFiles(home, tag)).toEqual([])
    expect(selectAll.all().map(({ text }) => text)).toEqual(notes)
  }
  expect(db.prepare('PRAGMA integrity_check').get()).toEqual({ integrity_check: 'ok' })
}

// Fails with SQLite before 3.55.
it('erases the copies that B-tree rebalancing leaves, and changes no other row', async () => {
  const database = await openNotesDatabase()
  const notes = await generateNotes()
  database.db.transaction(() => notes.forEach(database.addNote))
  expectGroupsErased(database, notes)
})

it('erases rows from a restored backup that was rewritten while it was made', async () => {
  const { home, kernel, db, addNote } = await openNotesDatabase()
  const notes = await generateNotes()
  db.prepare('CREATE INDEX notes_text ON notes (text)').run()
  db.transaction(() => notes.forEach(addNote))
  db.beginErasure('unfinished')
  await kernel.stop()
  const directory = await createBackup({ home })
  const backupFile = join(directory, findFiles(directory, '<group')[0])
  expectGroupsErased(await openNotesDatabase(dirname(backupFile)), notes)
})

it('does not wait for a reader of the log, and erases at the next start after a crash', async () => {
  const { service, chat } = await startWorkingChat()
  await chat.queue(SECRET, 'trashed')
  const reader = new Sqlite(join(service.home, 'backchannel.db'), { readonly: true })
  reader.exec('BEGIN').prepare('SELECT 1 FROM chat_queue').get()
  await chat.act('queue.remove', { id: 'trashed' })
  expect(findFiles(service.home)).not.toEqual([])
  await service.crash(() => reader.close())
  expect(findFiles(service.home)).toEqual([])
})

it('erases a large database once a reader of the log has finished, while other writes continue', async () => {
  const { home, db, addNote } = await openNotesDatabase()
  const selectPending = db.prepare('SELECT key FROM storage_erasures')
  db.transaction(() => ['x'.repeat(20_000_000), SECRET].forEach(addNote))
  const reader = new Sqlite(join(home, 'backchannel.db'), { readonly: true })
  reader.exec('BEGIN').prepare('SELECT 1 FROM notes').get()
  db.transaction(() => {
    db.prepare('DELETE FROM notes WHERE text = ?').run(SECRET)
    db.eraseDeleted()
  })
  expect(selectPending.all()).toHaveLength(1)
  reader.close()
  while (selectPending.get()) await db.write(() => addNote('meanwhile'))
  expect([findFiles(home), db.prepare('PRAGMA integrity_check').get()]).toEqual([[], { integrity_check: 'ok' }])
})
