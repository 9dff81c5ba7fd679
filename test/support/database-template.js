// Running every migration is a third of a test kernel's start, so each worker does it once and copies the result.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { startTestKernel } from '../kit/kernel.ts'

let template

async function createTemplate() {
  const { home, stop, close } = await startTestKernel()
  await stop()
  const file = join(home, 'backchannel.db')
  // A database with another file's inode would count as a restored backup.
  new Sqlite(file).exec('UPDATE storage_generation SET inode = NULL').close()
  const content = readFileSync(file)
  await close()
  return content
}

/** Returns the content of a new database of the default plugins, for the test kernel's `database` option. */
export const getDatabaseTemplate = () => (template ??= createTemplate())
