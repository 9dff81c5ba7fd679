import type { ListedFile } from '../../../plugins/contracts/index.ts'
import { formatPath } from './format.ts'

const KIND_LABELS = { binary: 'binary', symlink: 'symbolic link', submodule: 'submodule' }

/** The properties of `file` that its status and line counts omit, most important first. */
export function listFileNotes({ isConflicted, oldPath, kind, wasChangedBefore }: ListedFile): string[] {
  return [
    isConflicted && 'has conflicts',
    oldPath && `renamed from ${formatPath(oldPath)}`,
    kind && kind !== 'image' && KIND_LABELS[kind],
    wasChangedBefore && 'had changes before this chat',
  ].filter((note) => typeof note === 'string')
}

export function describeModeChange(diff: string): string | undefined {
  const match = /^old mode (\d+)\nnew mode (\d+)$/m.exec(diff.slice(0, 10_000))
  return match ? `mode changed from ${match[1]!.slice(-3)} to ${match[2]!.slice(-3)}` : undefined
}

/** Explains why the diff of `file` has no lines. */
export function describeEmptyDiff({ kind, status }: ListedFile): string {
  if (kind === 'binary') return `This binary file was ${status}. It has no lines to show.`
  if (kind === 'submodule') return `This submodule was ${status}. Review it in its own repository.`
  if (status === 'added' || status === 'deleted') return `This empty file was ${status}.`
  return 'The content of this file has not changed.'
}
