import { readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { execaSync } from 'execa'

/** Replaces the database in `home` with that of `version`, and extracts that version's other files. */
export function restoreReleasedDataDirectory(home, { version = '0.1.0', isUpgrade = true } = {}) {
  if (isUpgrade) rmSync(`${home}-generation`, { force: true })
  for (const name of readdirSync(home)) if (name.startsWith('backchannel.db')) rmSync(join(home, name))
  execaSync('tar', ['-xzf', join(import.meta.dirname, `../fixtures/data-directories/${version}.tar.gz`), '-C', home])
}
