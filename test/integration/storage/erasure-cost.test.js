import { readFileSync } from 'node:fs'
import { expect, it } from 'vitest'
import { openNotesDatabase } from './support.js'

const MIB = 1024 * 1024
const getBytesRead = () => Number(/rchar: (\d+)/.exec(readFileSync('/proc/self/io', 'utf8'))[1])

async function measureErasureBytes({ db, addNote }) {
  const initialBytes = getBytesRead()
  addNote('secret')
  db.transaction(() => {
    db.prepare('DELETE FROM notes WHERE rowid = last_insert_rowid()').run()
    db.eraseDeleted()
  })
  await expect.poll(() => db.prepare('SELECT key FROM storage_erasures').all()).toEqual([])
  return getBytesRead() - initialBytes
}

it.runIf(process.platform === 'linux')('erases without reading the whole database, also after a restart', async () => {
  const database = await openNotesDatabase()
  database.db.transaction(() => [...Array(20).fill('x'.repeat(MIB)), 'last'].forEach(database.addNote))
  expect(await measureErasureBytes(database)).toBeLessThan(MIB)
  await database.kernel.stop()
  expect(await measureErasureBytes(await openNotesDatabase(database.home))).toBeLessThan(MIB)
})
