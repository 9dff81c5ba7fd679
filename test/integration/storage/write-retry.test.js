import { setTimeout } from 'node:timers/promises'
import { expect, it } from 'vitest'
import { openNotesDatabase } from './support.js'

const LARGE_TEXT = 'x'.repeat(500_000)

it('commits retried writes once each, in call order, when the disk has space again', async () => {
  const { db, addNote, listNotes } = await openNotesDatabase()
  db.prepare('PRAGMA max_page_count = 20').get()
  const writes = [LARGE_TEXT, 'small'].map((text) => db.writeWithRetry(() => addNote(text)))
  await setTimeout(50)
  expect(listNotes()).toEqual([])

  db.prepare('PRAGMA max_page_count = 100000').get()
  expect(await Promise.all(writes)).toEqual([1, 1])
  expect(listNotes()).toEqual([LARGE_TEXT, 'small'])
})

it('does not retry an error of the work itself, and runs the next write', async () => {
  const { db, addNote, listNotes } = await openNotesDatabase()
  const failedWrite = db.writeWithRetry(() => db.prepare('INSERT INTO missing VALUES (1)').run())
  const nextWrite = db.writeWithRetry(() => addNote('next'))
  await expect(failedWrite).rejects.toThrow('no such table')
  await nextWrite
  expect(listNotes()).toEqual(['next'])
})

it('makes one last attempt when the service stops', async () => {
  const { home, kernel, db, addNote } = await openNotesDatabase()
  db.prepare('PRAGMA query_only = ON').run()
  const results = Promise.allSettled(['small', LARGE_TEXT].map((text) => db.writeWithRetry(() => addNote(text))))
  await setTimeout(20)
  db.prepare('PRAGMA query_only = OFF').run()
  db.prepare('PRAGMA max_page_count = 20').get()
  await kernel.stop()

  expect(await results).toMatchObject([{ value: 1 }, { reason: { code: 'storage_unavailable' } }])
  expect((await openNotesDatabase(home)).listNotes()).toEqual(['small'])
})
