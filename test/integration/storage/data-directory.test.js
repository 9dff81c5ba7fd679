import { copyFileSync, cpSync, existsSync, renameSync, rmSync, statfsSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { execa } from 'execa'
import { expect, it, onTestFinished } from 'vitest'
import { Db } from '../../../plugins/contracts/index.ts'
import { createTempDirectory } from '../../support/directories.js'
import { startWorkingChat } from '../../support/service.js'
import { openNotesDatabase } from './support.js'

const NOT_SAVED_ERROR = { code: 'storage_unavailable', message: expect.stringContaining('deleted, moved or replaced') }

function replacePath(path) {
  renameSync(path, `${path}.old`)
  cpSync(`${path}.old`, path, { recursive: true })
}

function overwriteWithBackup(file) {
  const backup = new Sqlite(join(createTempDirectory(), 'backup.db')).exec('CREATE TABLE notes (text TEXT)')
  backup.close()
  copyFileSync(backup.name, file)
}

it.each([
  ['the data directory is deleted', (home) => rmSync(home, { recursive: true })],
  ['the data directory is moved', (home) => renameSync(home, `${home}.moved`)],
  ['the data directory is replaced by a copy', replacePath],
  ['the database file is replaced by a copy', (home) => replacePath(join(home, 'backchannel.db'))],
  ['a backup is copied over the database file', (home) => overwriteWithBackup(join(home, 'backchannel.db'))],
  ['the write-ahead log is deleted', (home) => rmSync(join(home, 'backchannel.db-wal'))],
])('confirms no write after %s', async (_, changeFiles) => {
  const { home, db, addNote } = await openNotesDatabase(join(createTempDirectory(), 'home'))
  await db.write(() => addNote('before'))
  changeFiles(home)
  await expect(db.write(() => addNote('in a transaction'))).rejects.toMatchObject(NOT_SAVED_ERROR)
  expect(() => addNote('outside a transaction')).toThrow('deleted, moved or replaced')
})

it('rejects a send while the data directory is moved, does not recreate it, and recovers when it is back', async () => {
  const { service, chat } = await startWorkingChat()
  const { origin, token } = service.owner()
  const movedPath = `${service.home}.moved`
  onTestFinished(() => rmSync(movedPath, { recursive: true, force: true }))
  renameSync(service.home, movedPath)

  const response = await fetch(`${origin}/api/chat.send`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: JSON.stringify({ chatId: chat.chatId, id: 'a', text: 'Hello', mode: 'steer' }),
  })
  expect([response.status, (await response.json()).error]).toMatchObject([503, NOT_SAVED_ERROR])
  const uploadUrl = `${origin}/api/files?chatId=${chat.chatId}&name=notes.txt`
  const upload = await fetch(uploadUrl, { method: 'POST', headers: { authorization: `Bearer ${token}` }, body: 'text' })
  expect(upload.status).toBe(503)
  await service.clock.pass(1000)
  expect(existsSync(service.home)).toBe(false)

  renameSync(movedPath, service.home)
  await chat.steer('Hello', 'a')
  await service.restart()
  expect(await chat.texts()).toEqual(['On it.', 'Hello'])
})

it.each([
  ['stops', (service) => service.restart()],
  ['is killed', (service) => service.crash()],
])('opens a backup that was copied over the live database, after the service %s', async (_, restartService) => {
  const { service, chat } = await startWorkingChat()
  const databaseFile = join(service.home, 'backchannel.db')
  const backupFile = join(createTempDirectory(), 'backup.db')
  const reader = new Sqlite(databaseFile, { readonly: true })
  reader.prepare('VACUUM INTO ?').run(backupFile)
  reader.close()
  for (let index = 0; index < 20; index++) await chat.steer(`${index} ${'text '.repeat(600)}`)

  await execa('cp', [backupFile, databaseFile])
  await restartService(service)
  expect([await chat.texts(), (await chat.summary()).stopped]).toEqual([['On it.'], true])
  const db = await service.kernel.use(Db)
  expect(db.prepare('PRAGMA integrity_check').get()).toEqual({ integrity_check: 'ok' })
})

it('refuses to upgrade a database that the disk has no space to rewrite, and leaves it unchanged', async () => {
  const home = createTempDirectory()
  const databaseFile = join(home, 'backchannel.db')
  new Sqlite(databaseFile).exec('CREATE TABLE storage_writes (id TEXT)').close()
  // A sparse file takes no space itself.
  const { bavail, bsize } = statfsSync(home)
  truncateSync(databaseFile, bavail * bsize)

  await expect(openNotesDatabase(home)).rejects.toThrow(/needs \d+ MiB of free disk space/)
  const sqlite = new Sqlite(databaseFile, { readonly: true })
  expect(sqlite.prepare('SELECT name FROM sqlite_schema').all()).toEqual([{ name: 'storage_writes' }])
  sqlite.close()
})

it('syncs through the drive cache on macOS', async () => {
  const { db } = await openNotesDatabase()
  expect(db.prepare('PRAGMA fullfsync').get()).toEqual({ fullfsync: 1 })
  expect(db.prepare('PRAGMA checkpoint_fullfsync').get()).toEqual({ checkpoint_fullfsync: 1 })
})
