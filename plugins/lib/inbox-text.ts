// The inbox's labels, the same in the app and on the command line.
import type { InboxCompletion } from '../contracts/index.ts'

export const SECTION_TITLES = {
  needsOwner: 'Needs you',
  running: 'Running or waiting',
  finished: 'Finished since your last visit',
}

export const REWRITTEN_OBJECTIVE_LABEL = 'Objective rewritten'

export const describeCheck = ({ passedCheck }: InboxCompletion): string =>
  passedCheck ? `Check passed: ${passedCheck}` : 'Not verified'

export function describeChanges({ fileCount, additions, deletions }: NonNullable<InboxCompletion['changes']>): string {
  if (fileCount === 0) return 'No changes'
  return `${fileCount} ${fileCount === 1 ? 'file' : 'files'} +${additions} −${deletions}`
}
