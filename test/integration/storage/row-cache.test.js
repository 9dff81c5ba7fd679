import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { openNotesDatabase } from './support.js'

const COUNT_SQL = 'SELECT count(*) AS count FROM notes WHERE text = ? HAVING count > 0'
const TEXTS = ['a', 'b']

const { step } = fc.letrec((tie) => ({
  step: fc.oneof(
    { maxDepth: 3 },
    fc.record({ added: fc.constantFrom(...TEXTS) }),
    fc.record({ deleted: fc.constantFrom(...TEXTS), method: fc.constantFrom('run', 'get', 'all') }),
    fc.record({ steps: fc.array(tie('step'), { maxLength: 4 }), isRolledBack: fc.boolean() }),
  ),
}))

it('returns what an uncached statement returns, after any writes and rollbacks', async () => {
  const { db, addNote } = await openNotesDatabase()
  const [cached, uncached] = [db.prepare(COUNT_SQL, { isCached: true }), db.prepare(COUNT_SQL)]
  const deleteNotes = db.prepare('DELETE FROM notes WHERE text = ? RETURNING text')
  const rollback = new Error('rolled back')

  function runStep({ added, deleted, method, steps, isRolledBack }) {
    if (added) addNote(added)
    else if (deleted) deleteNotes[method](deleted)
    else {
      try {
        db.transaction(() => {
          steps.forEach(runStep)
          if (isRolledBack) throw rollback
        })
      } catch (error) {
        if (error !== rollback) throw error
      }
    }
    for (const text of TEXTS) expect(cached.get(text)).toEqual(uncached.get(text))
  }

  await fc.assert(fc.property(fc.array(step), (steps) => db.transaction(() => steps.forEach(runStep))))
})

it("returns a copy of the row, and sees another connection's commit after a microtask", async () => {
  const { home, db, addNote } = await openNotesDatabase()
  const cached = db.prepare(COUNT_SQL, { isCached: true })
  addNote('a')
  cached.get('a').count = 5
  new Sqlite(join(home, 'backchannel.db')).exec("INSERT INTO notes VALUES ('a')").close()
  expect(cached.get('a')).toEqual({ count: 1 })
  await Promise.resolve()
  expect(cached.get('a')).toEqual({ count: 2 })
})
