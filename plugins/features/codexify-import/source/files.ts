// Read-only access to Codexify's files. Like Codexify, it does not follow symlinks inside the data directory.
import { isUtf8 } from 'node:buffer'
import { lstatSync, readdirSync, readFileSync } from 'node:fs'
import { basename, dirname, resolve } from 'node:path'
import { parse, type ParseError } from 'jsonc-parser'
import { getErrorMessage } from '../../../../kernel/index.ts'
import { expandTilde } from '../../../lib/paths.ts'
import { decodeText } from '../../../lib/text.ts'

/** Reports something that was not imported. The command exits 1 unless every such report has `isIntentional`. */
export type SkipReporter = (description: string, options?: { isIntentional: boolean }) => void
export type JsonObject = Record<string, unknown>

export const isJsonObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value)
export const toJsonObject = (value: unknown): JsonObject => (isJsonObject(value) ? value : {})
export const toNonBlankString = (value: unknown): string | undefined =>
  typeof value === 'string' && /\S/.test(value) ? value : undefined

/** Parses a count, an offset or a time in milliseconds. Returns undefined for any other value. */
export function toNonNegativeInteger(value: unknown): number | undefined {
  const number = typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value
  return typeof number === 'number' && number >= 0 && number <= 1e15 ? Math.floor(number) : undefined
}

/** Resolves a `path` that is written in Codexify's `configFile`. */
export const resolveConfigPath = (configFile: string, path: string): string =>
  resolve(dirname(configFile), expandTilde(path.trim()))

export function readBytes(path: string): Buffer | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false })
  if (stats && !stats.isFile()) throw new Error('it is a symlink or a directory, not a regular file')
  return stats && readFileSync(path)
}

/** The error never quotes the text, which may hold secrets. */
export function parseJson(bytes: Buffer): unknown {
  const text = decodeText(bytes)
  const errors: ParseError[] = []
  const value: unknown = parse(text, errors, { allowTrailingComma: true })
  if (errors[0]) throw new Error(`it is not valid JSON at line ${text.slice(0, errors[0].offset).split('\n').length}`)
  if (text.includes('\uFFFD') && !isUtf8(bytes)) throw new Error('it is not UTF-8')
  return value
}

/** Returns `undefined` if the file does not exist, and `null` if it is corrupt. */
export function readJson<T>(
  path: string,
  hasShape: (value: unknown) => value is T,
  skip: SkipReporter,
): T | undefined | null {
  try {
    const bytes = readBytes(path)
    if (!bytes) return undefined
    const value = parseJson(bytes)
    if (hasShape(value)) return value
    throw new Error('its JSON has an unexpected structure')
  } catch (error) {
    skip(`${basename(path)}: ${getErrorMessage(error)}`)
    return null
  }
}

/** Returns the sorted names of the files or subdirectories in `directory`. */
export function listDirectory(directory: string, kind: 'files' | 'directories', skip: SkipReporter): string[] {
  try {
    const stats = lstatSync(directory, { throwIfNoEntry: false })
    if (stats?.isSymbolicLink()) throw new Error('it is a symlink')
    const entries = stats ? readdirSync(directory, { withFileTypes: true }) : []
    for (const entry of entries)
      if (entry.isSymbolicLink()) skip(`${basename(directory)}/${entry.name}: it is a symlink`)
    return entries
      .filter((entry) => (kind === 'files' ? entry.isFile() : entry.isDirectory()))
      .map(({ name }) => name)
      .sort()
  } catch (error) {
    skip(`${basename(directory)}/: ${getErrorMessage(error)}`)
    return []
  }
}
