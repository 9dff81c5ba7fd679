import { setImmediate } from 'node:timers/promises'
import { splitRecords } from './paths.ts'
import { listSubsections, type GitConfig, type Repository } from './repository.ts'
import { buildReadVariables } from './variables.ts'

/** A file's mode and object id, separated by a space. */
export type TreeEntry = string

export interface StatusEntry {
  rawPath: string
  /** Absent if the path is not in the index. For a conflict, our version. */
  indexEntry?: TreeEntry
  /** The state of the working file relative to `indexEntry`. */
  state: 'clean' | 'modified' | 'absent'
  isConflicted?: boolean
}

export interface Status {
  /** Absent before the first commit. */
  head?: string
  branch?: string
  /** The paths that may differ from `head`. */
  entries: StatusEntry[]
}

const ABSENT_MODE = '000000'
const PARSE_BATCH_SIZE = 2000

export const buildEntry = (mode: string, objectId: string): TreeEntry | undefined =>
  mode === ABSENT_MODE ? undefined : `${mode} ${objectId}`

/** Parses one file record of `git status --porcelain=v2 --no-renames`. */
function parseRecord(record: string): StatusEntry {
  const fields = record.split(' ')
  if (record[0] === 'u') {
    const state = fields[6] === ABSENT_MODE ? 'absent' : 'modified'
    const indexEntry = buildEntry(fields[4]!, fields[8]!)
    return { rawPath: fields.slice(10).join(' '), indexEntry, state, isConflicted: true }
  }
  const state = fields[5] === ABSENT_MODE ? 'absent' : fields[1]![1] === '.' ? 'clean' : 'modified'
  return { rawPath: fields.slice(8).join(' '), indexEntry: buildEntry(fields[4]!, fields[7]!), state }
}

export const buildFileReadVariables = (config: GitConfig) => buildReadVariables(listSubsections(config, 'filter'))

/** Reads the status of the files below `prefix`. Of a submodule, it reads only the commit. */
export async function readStatus(repository: Repository, config: GitConfig, prefix = ''): Promise<Status> {
  const flags = '--porcelain=v2 -z --branch --no-ahead-behind --no-renames -uno --ignore-submodules=dirty'
  const pathspec = prefix ? [`:(literal)${prefix}`] : []
  const options = { variables: buildFileReadVariables(config) }
  // `git status` alone would do these one after the other.
  const [{ stdout }, untracked] = await Promise.all([
    repository.read(['status', ...flags.split(' '), ...pathspec], options),
    repository.read(['ls-files', '--others', '--exclude-standard', '-z', ...pathspec], options),
  ])
  const headers = new Map<string, string>()
  const entries = new Map<string, StatusEntry>()
  for (const [index, record] of splitRecords(stdout).entries()) {
    if (index % PARSE_BATCH_SIZE === PARSE_BATCH_SIZE - 1) await setImmediate()
    if (record[0] === '#') {
      const [, name, value] = record.split(' ')
      headers.set(name!, Buffer.from(value!, 'latin1').toString())
      continue
    }
    const entry = parseRecord(record)
    entries.set(entry.rawPath, entry)
  }
  for (const record of splitRecords(untracked.stdout)) {
    // A nested repository has a final slash. After `git rm --cached`, this replaces the path's entry.
    const rawPath = record.replace(/\/$/, '')
    entries.set(rawPath, { rawPath, state: 'modified' })
  }
  const head = headers.get('branch.oid')
  const branch = headers.get('branch.head')
  return {
    head: head === '(initial)' ? undefined : head,
    branch: branch === '(detached)' ? undefined : branch,
    entries: [...entries.values()],
  }
}
