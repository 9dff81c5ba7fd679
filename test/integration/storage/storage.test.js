import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, it, onTestFinished } from 'vitest'
import { loadKernel } from '../../../plugins/lib/host/load-kernel.ts'
import { Db } from '../../../plugins/contracts/index.ts'
import storage from '../../../plugins/platform/storage/index.ts'
import { createTempDirectory } from '../../support/directories.js'
import { createTestLog } from '../../support/log.js'

const NOTES_MIGRATIONS = ['CREATE TABLE notes (text TEXT)']

async function openDatabase(home = createTempDirectory(), migrations = NOTES_MIGRATIONS) {
  const kernel = await loadKernel({ home, plugins: [storage], log: createTestLog().log })
  onTestFinished(() => kernel.stop())
  const db = await kernel.use(Db)
  db.migrate('notes', migrations)
  const addNote = (text) => db.prepare('INSERT INTO notes (text) VALUES (?)').run(text).changes
  /** Reads through a separate connection, which sees only committed rows. */
  function listCommittedNotes() {
    const reader = new Sqlite(join(home, 'backchannel.db'), { readonly: true })
    const notes = reader.prepare('SELECT text FROM notes').pluck().all()
    reader.close()
    return notes
  }
  return { home, kernel, db, addNote, listCommittedNotes }
}

function throwError() {
  throw new Error('refused')
}

it('syncs each commit of a write-ahead log', async () => {
  const { db } = await openDatabase()
  expect([db.prepare('PRAGMA journal_mode').get(), db.prepare('PRAGMA synchronous').get()]).toEqual([
    { journal_mode: 'wal' },
    { synchronous: 2 },
  ])
})

it('commits concurrent writes in one transaction, and rolls back only the one that fails', async () => {
  const { db, addNote, listCommittedNotes } = await openDatabase()
  const effects = []
  const writeNote = (text, finishWrite = listCommittedNotes) =>
    db.write(() => {
      addNote(text)
      db.afterCommit(() => effects.push([text, listCommittedNotes()]))
      return finishWrite()
    })
  const results = await Promise.allSettled([writeNote('a'), writeNote('b', throwError), writeNote('c')])
  expect(results.map(({ value, reason }) => value ?? reason.message)).toEqual([[], 'refused', []])
  expect(effects).toEqual([
    ['a', ['a', 'c']],
    ['c', ['a', 'c']],
  ])
})

it('runs a beforeCommit callback once, inside the transaction', async () => {
  const { db, addNote, listCommittedNotes } = await openDatabase()
  const beforeCommitCallback = () => addNote(`last, after ${listCommittedNotes().length} commits`)
  await Promise.all(
    ['a', 'b'].map((text) =>
      db.write(() => {
        db.beforeCommit(beforeCommitCallback)
        return addNote(text)
      }),
    ),
  )
  expect(listCommittedNotes()).toEqual(['a', 'b', 'last, after 0 commits'])
})

it('confirms no write that failed on a full disk, and recovers', async () => {
  const { db, addNote, listCommittedNotes } = await openDatabase()
  db.prepare('PRAGMA max_page_count = 20').get()
  const texts = ['small', 'x'.repeat(500_000), 'small too']
  const results = await Promise.allSettled(texts.map((text) => db.write(() => addNote(text))))
  expect(results[1].reason).toMatchObject({ code: 'storage_unavailable', message: expect.stringContaining('full') })
  expect(listCommittedNotes()).toEqual(texts.filter((_, index) => results[index].status === 'fulfilled'))
  await db.write(() => addNote('after'))
  expect(listCommittedNotes().at(-1)).toBe('after')
})

it('runs a write once for its id, across restarts', async () => {
  const firstRun = await openDatabase()
  const write = { scope: 'chat', action: 'note', id: '1', input: 'a' }
  expect(() => firstRun.db.once(write, throwError)).toThrow('refused')
  expect(firstRun.db.once(write, () => ({ added: firstRun.addNote('a') }))).toEqual({
    result: { added: 1 },
    isRepeat: false,
  })
  await firstRun.kernel.stop()

  const { db } = await openDatabase(firstRun.home)
  expect(db.once(write, throwError)).toEqual({ result: { added: 1 }, isRepeat: true })
  expect(() => db.once({ ...write, input: 'b' }, throwError)).toThrow('already used for a different note')
  expect(db.once({ ...write, scope: 'other chat' }, () => 2).isRepeat).toBe(false)
})

it('applies pending migrations atomically', async () => {
  const { db, addNote, listCommittedNotes } = await openDatabase()
  addNote('kept')
  const nextMigrations = [...NOTES_MIGRATIONS, 'ALTER TABLE notes ADD pinned INTEGER']
  expect(() => db.migrate('notes', [...nextMigrations, 'NONSENSE'])).toThrow('NONSENSE')
  db.migrate('notes', nextMigrations)
  db.migrate('notes', nextMigrations)
  expect(listCommittedNotes()).toEqual(['kept'])
})

it('rejects a database from a newer version, and leaves it unchanged', async () => {
  const { home, kernel } = await openDatabase(undefined, [...NOTES_MIGRATIONS, 'CREATE TABLE future (a)'])
  await kernel.stop()
  const originalBytes = readFileSync(join(home, 'backchannel.db'))
  await expect(openDatabase(home)).rejects.toMatchObject({ code: 'database_too_new' })
  expect(readFileSync(join(home, 'backchannel.db')).equals(originalBytes)).toBe(true)
})
