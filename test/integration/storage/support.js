import { onTestFinished } from 'vitest'
import { loadKernel } from '../../../plugins/lib/host/load-kernel.ts'
import { Db } from '../../../plugins/contracts/index.ts'
import storage from '../../../plugins/platform/storage/index.ts'
import { createTempDirectory } from '../../support/directories.js'
import { createTestLog } from '../../support/log.js'

/** Starts the storage plugin alone, with a table of notes. */
export async function openNotesDatabase(home = createTempDirectory()) {
  const kernel = await loadKernel({ home, plugins: [storage], log: createTestLog().log })
  onTestFinished(() => kernel.stop())
  const db = await kernel.use(Db)
  db.migrate('notes', ['CREATE TABLE notes (text TEXT)'])
  return {
    home,
    kernel,
    db,
    addNote: (text) => db.prepare('INSERT INTO notes (text) VALUES (?)').run(text).changes,
    listNotes: () =>
      db
        .prepare('SELECT text FROM notes')
        .all()
        .map(({ text }) => text),
  }
}
