import { cpSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { createTempDirectory } from '../../support/directories.js'
import { restoreReleasedDataDirectory } from '../../support/released-data.js'
import { openNotesDatabase } from './support.js'

/** Runs the storage plugin on `home` for one write. Returns whether it reported a restore. */
async function runAndDetectRestore(home) {
  const { kernel, db, addNote } = await openNotesDatabase(home)
  let isRestored = false
  db.afterRestore('notes', () => (isRestored = true))
  await db.write(() => addNote('note'))
  await kernel.stop()
  return isRestored
}

function copyDirectory(source, destination = createTempDirectory()) {
  rmSync(destination, { recursive: true, force: true })
  cpSync(source, destination, { recursive: true })
  return destination
}

it.each([
  ['data directory', copyDirectory],
  ['database file', (copy, home) => cpSync(join(copy, 'backchannel.db'), join(home, 'backchannel.db'))],
])('reports a restore, once, each time that an older copy of the %s is put back', async (_, restoreCopy) => {
  const home = createTempDirectory()
  await runAndDetectRestore(home)
  const copy = copyDirectory(home)
  expect(await runAndDetectRestore(home)).toBe(false)
  for (let round = 0; round < 2; round++) {
    restoreCopy(copy, home)
    expect([await runAndDetectRestore(home), await runAndDetectRestore(home)]).toEqual([true, false])
  }
})

it('reports a restore of a copy that was made earlier in the same run', async () => {
  const { home, kernel, db, addNote } = await openNotesDatabase()
  const copy = copyDirectory(home)
  await db.write(() => addNote('after the copy'))
  await kernel.stop()
  copyDirectory(copy, home)
  expect(await runAndDetectRestore(home)).toBe(true)
})

it('reports no restore at an upgrade, but one when a copy from before the upgrade is put back', async () => {
  const home = createTempDirectory()
  restoreReleasedDataDirectory(home)
  expect(await runAndDetectRestore(home)).toBe(false)
  restoreReleasedDataDirectory(home, { isUpgrade: false })
  expect([await runAndDetectRestore(home), await runAndDetectRestore(home)]).toEqual([true, false])
})

it('reports no restore when the data directory moves away and back', async () => {
  const [home, otherHome] = [createTempDirectory(), createTempDirectory()]
  await runAndDetectRestore(home)
  renameSync(home, otherHome)
  expect(await runAndDetectRestore(otherHome)).toBe(false)
  renameSync(otherHome, home)
  expect(await runAndDetectRestore(home)).toBe(false)
})

it.each([false, true])('reports a restore of a copy made elsewhere (with its generation file: %s)', async (hasFile) => {
  const home = createTempDirectory()
  await runAndDetectRestore(home)
  const copy = copyDirectory(home)
  if (hasFile) cpSync(`${home}-generation`, `${copy}-generation`)
  expect([await runAndDetectRestore(copy), await runAndDetectRestore(copy)]).toEqual([true, false])
  expect(await runAndDetectRestore(home)).toBe(false)
})

it('reports no restore for another database at the same path', async () => {
  const [home, otherHome] = [createTempDirectory(), createTempDirectory()]
  for (const directory of [home, home, home, otherHome]) await runAndDetectRestore(directory)
  rmSync(home, { recursive: true })
  renameSync(otherHome, home)
  expect(await runAndDetectRestore(home)).toBe(false)
})

it.each(['', '\0'.repeat(64)])('reports no restore if a power loss left %j in the generation file', async (content) => {
  const home = createTempDirectory()
  await runAndDetectRestore(home)
  writeFileSync(`${home}-generation`, content)
  expect(await runAndDetectRestore(home)).toBe(false)
})
