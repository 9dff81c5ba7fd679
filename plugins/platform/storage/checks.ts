import { accessSync, constants, existsSync, rmSync, statfsSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { getErrorMessage } from '../../../kernel/index.ts'
import { defineCheck, type Finding } from '../../contracts/index.ts'
import { CORRUPTION_HINT, DISK_HINT, isCorruptionError } from './errors.ts'
import { DATABASE_FILE_NAME, isDatabaseTruncated, STICKY_BIT } from './files.ts'
import { VERSION_NUMBER } from './migrations.ts'

const MIB = 1024 * 1024
/** Twice the maximum size of an attachment. */
const LOW_SPACE_MIB = 256

const findExistingAncestor = (path: string): string => (existsSync(path) ? path : findExistingAncestor(dirname(path)))

export const dataDirectoryCheck = defineCheck({
  name: 'home',
  run({ kernel: { home } }): Finding[] {
    const directory = findExistingAncestor(home)
    // Attempt a write, because permission bits do not reveal a read-only mount or an exceeded quota.
    const probeFile = join(directory, `.backchannel-doctor-${process.pid}`)
    try {
      writeFileSync(probeFile, 'probe', { mode: 0o600, flush: true })
    } catch (error) {
      const remedy = `${DISK_HINT} Or set BACKCHANNEL_HOME to another directory.`
      return [{ state: 'problem', text: `Cannot write in ${directory}: ${getErrorMessage(error)}.`, remedy }]
    } finally {
      if (existsSync(probeFile)) rmSync(probeFile)
    }

    const { bavail, bsize } = statfsSync(directory)
    const freeMib = Math.floor((bavail * bsize) / MIB)
    const text = `${home} ${directory === home ? 'is writable' : 'will be created at the first start'}, with ${freeMib.toLocaleString('en')} MiB free.`
    const findings: Finding[] = [
      freeMib < LOW_SPACE_MIB
        ? { state: 'warning', text, remedy: 'Free some space: messages cannot be saved on a full disk.' }
        : { state: 'ok', text },
    ]
    const { mode } = statSync(directory)
    if (directory === home && mode & 0o077 && !(mode & STICKY_BIT) && process.platform !== 'win32') {
      findings.push({
        state: 'warning',
        text: `Other users can open ${home}.`,
        remedy: 'Run `chmod 700` on it, as the next start will.',
      })
    }
    return findings
  },
})

export const databaseCheck = defineCheck({
  name: 'database',
  timeoutSeconds: 3600,
  async run({ kernel: { home } }): Promise<Finding[]> {
    const file = join(home, DATABASE_FILE_NAME)
    const reportCorruption = (cause: string): Finding[] => [
      { state: 'problem', text: `${file} is damaged: ${cause}.`, remedy: CORRUPTION_HINT },
    ]
    const { default: Sqlite } = await import('better-sqlite3')
    try {
      // The native addon loads on first use, and may be missing for this platform.
      new Sqlite(':memory:').close()
    } catch (error) {
      const remedy =
        'Reinstall Backchannel. better-sqlite3 has prebuilt binaries for Linux, macOS and Windows, on x64 and arm64.'
      return [{ state: 'problem', text: `SQLite does not load: ${getErrorMessage(error).split('\n')[0]}`, remedy }]
    }
    if (isDatabaseTruncated(home)) return reportCorruption('it is empty or missing')
    if (!existsSync(file))
      return [{ state: 'ok', text: 'The database does not exist yet. It is created at the first start.' }]

    let sqlite
    try {
      accessSync(file, constants.W_OK)
      const { checkIntegrity } = await import('./integrity.ts')
      const checkResult = await checkIntegrity(file)
      if (checkResult !== 'ok') return reportCorruption(checkResult.split('\n').at(-1)!)
      sqlite = new Sqlite(file, { readonly: true })
      if (Number(sqlite.pragma('user_version', { simple: true })) > VERSION_NUMBER) {
        return [
          { state: 'problem', text: `${file} was written by a newer Backchannel.`, remedy: 'Update Backchannel.' },
        ]
      }
      return [
        { state: 'ok', text: `${file} passed the integrity check (${(statSync(file).size / MIB).toFixed(1)} MiB).` },
      ]
    } catch (error) {
      if (isCorruptionError(error)) return reportCorruption(getErrorMessage(error))
      return [{ state: 'problem', text: `Cannot open ${file}: ${getErrorMessage(error)}.`, remedy: DISK_HINT }]
    } finally {
      sqlite?.close()
    }
  },
})
