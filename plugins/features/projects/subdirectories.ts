import type { Dirent } from 'node:fs'
import { opendir, stat } from 'node:fs/promises'
import { dirname, isAbsolute, join, resolve } from 'node:path'
import { BackchannelError } from '../../../kernel/index.ts'
import type { ActionOutput } from '../../contracts/index.ts'
import { createInvalidDirectoryError, expandPathInput } from './directories.ts'

const MAX_RESULT_COUNT = 200
const MAX_SCANNED_COUNT = 50_000
const INVALID_PATH_CODES = new Set(['ENOENT', 'ENOTDIR', 'ELOOP', 'ENAMETOOLONG', 'ERR_INVALID_ARG_VALUE'])

const foldName = (name: string): string => name.normalize().toLowerCase()

async function isSelectableDirectory(entry: Dirent): Promise<boolean> {
  // A name that is not valid UTF-8 is decoded with U+FFFD, and the resulting path does not exist.
  if (!entry.isSymbolicLink() && !entry.name.includes('\uFFFD')) return entry.isDirectory()
  const stats = await stat(join(entry.parentPath, entry.name)).catch(() => undefined)
  return stats?.isDirectory() ?? false
}

async function scanDirectory(directory: string, prefix: string): Promise<{ names: string[]; isComplete: boolean }> {
  const names: string[] = []
  const foldedPrefix = foldName(prefix)
  let scannedCount = 0
  for await (const entry of await opendir(directory, { bufferSize: 512 })) {
    if (++scannedCount > MAX_SCANNED_COUNT) return { names, isComplete: false }
    if (foldName(entry.name).startsWith(foldedPrefix) && (await isSelectableDirectory(entry))) names.push(entry.name)
  }
  return { names, isComplete: true }
}

/** Lists the subdirectories of the path `input` whose names start with `prefix`. A blank `input` means `~`. */
export async function listSubdirectories(input = '', prefix = ''): Promise<ActionOutput<'project.listDirectories'>> {
  const path = expandPathInput(input.trim() ? input : '~')
  if (!isAbsolute(path)) throw createInvalidDirectoryError(path)
  const directory = resolve(path)
  const { names, isComplete } = await scanDirectory(directory, prefix).catch(({ code }: NodeJS.ErrnoException) => {
    if (INVALID_PATH_CODES.has(code!)) throw createInvalidDirectoryError(path)
    const message = `Backchannel cannot read "${directory}" (${code}). Check its permissions.`
    throw new BackchannelError('invalid', 'unreadable_directory', message)
  })
  const collator = new Intl.Collator('en', { numeric: true })
  names.sort((a, b) => Number(a.startsWith('.')) - Number(b.startsWith('.')) || collator.compare(a, b))
  return {
    directory,
    parent: dirname(directory) === directory ? undefined : dirname(directory),
    subdirectories: names.slice(0, MAX_RESULT_COUNT).map((name) => ({ name, path: join(directory, name) })),
    isTruncated: !isComplete || names.length > MAX_RESULT_COUNT,
  }
}
