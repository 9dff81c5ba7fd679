// Decides whether a failed check repeats the previous one.
import type { CheckResult } from '../../contracts/index.ts'
import type { CheckRecord } from './store.ts'

export const MAX_REPEAT_COUNT = 3

/** What differs between two runs of one failure: times, durations, addresses, process ids and temporary paths. */
const VOLATILE_PATTERN =
  /\d{4}-\d\d-\d\d|\d+:\d\d:\d\d|\d+\.\d+|\d+ ?(?:[nµum]?s|seconds?|min|m)\b|0x[\da-f]+|\b(?:node:|pid[ :=]*|seed[ :=]*)\d+|\/(?:tmp|var\/folders)\/\S+/gi

/** Lines are sorted, because parallel tests report in any order. */
function normalizeOutput(output: string): string {
  const lines = output
    .replaceAll(VOLATILE_PATTERN, '#')
    .replaceAll(/#[ #]*/g, '#')
    .split('\n')
  // The first line of a truncated output starts at an arbitrary offset.
  return lines
    .slice(output.startsWith('…') ? 1 : 0)
    .sort()
    .join('\n')
}

export const isSameFailure = (first: CheckResult, second: CheckResult): boolean =>
  first.command === second.command &&
  first.exitCode === second.exitCode &&
  normalizeOutput(first.output) === normalizeOutput(second.output)

/** `fileState` is from before the run of `result`, so that the files that the check itself writes are no change. */
export function countRepeats(previous: CheckRecord | undefined, result: CheckResult, fileState: string | null): number {
  if (result.exitCode === 0) return 0
  const isRepeat = fileState !== null && previous?.fileState === fileState && isSameFailure(previous.result, result)
  return isRepeat ? previous.repeatCount + 1 : 1
}
