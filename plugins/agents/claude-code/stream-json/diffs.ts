// Unified diffs for the tools Edit and Write.
import { readFileSync, statSync } from 'node:fs'
import { resolve } from 'node:path'
import { formatPath } from '../../../lib/paths.ts'
import { createUnifiedDiff, formatHunks } from '../../../lib/unified-diff.ts'
import type { ToolInput, ToolOutput } from './protocol.ts'

const MAX_FILE_SIZE = 4 * 1024 * 1024

export const isFileTool = (toolName: string): boolean => toolName === 'Edit' || toolName === 'Write'

/** Uses only the call's arguments, since the file may have changed already. An edit's line numbers start at 1. */
export function buildInputDiff(input: ToolInput, directory: string): string {
  const path = formatPath(input.file_path ?? '', directory)
  if (input.content !== undefined) return createUnifiedDiff(path, undefined, input.content)
  return createUnifiedDiff(path, `${input.old_string}\n`, `${input.new_string}\n`)
}

function readSmallFile(path: string): string | undefined {
  try {
    const stats = statSync(path)
    return stats.isFile() && stats.size <= MAX_FILE_SIZE ? readFileSync(path, 'utf8') : undefined
  } catch {
    return undefined
  }
}

function applyInput(text: string, input: ToolInput): string | undefined {
  const { content, old_string: oldString, new_string: newString = '' } = input
  if (content !== undefined) return content
  if (!oldString || !text.includes(oldString)) return undefined
  return input.replace_all ? text.replaceAll(oldString, () => newString) : text.replace(oldString, () => newString)
}

/** The change that a call would make to the file on disk, or `undefined` if the file is missing, large or different. */
export function buildPreviewDiff(input: ToolInput, directory: string): string | undefined {
  const path = resolve(directory, input.file_path ?? '')
  const oldText = readSmallFile(path)
  const newText = oldText === undefined ? undefined : applyInput(oldText, input)
  return newText === undefined ? undefined : createUnifiedDiff(formatPath(path, directory), oldText, newText)
}

/** The change that Claude Code made. It reports none for a new file. */
export function buildResultDiff(path: string, output: ToolOutput | undefined): string | undefined {
  const hunks = output?.structuredPatch
  return hunks?.length ? formatHunks(path, hunks) : undefined
}
