// Bounds a timeline item's output. The service and the owner app apply the same appends, and get the same text.
import type { TimelineContentChange, TimelineRecord } from '../contracts/index.ts'

const HEAD_LENGTH = 16_000
const TAIL_LENGTH = 16_000
export const MAX_OUTPUT_LENGTH = HEAD_LENGTH + TAIL_LENGTH

export type BoundedOutput = Pick<TimelineRecord, 'output' | 'omittedLength'>

/** Keeps the head and the tail of the combined text, with a line between them that states the omitted length. */
export function appendBounded({ output = '', omittedLength }: BoundedOutput, text: string): BoundedOutput {
  const combinedOutput = output + text
  if (!omittedLength && combinedOutput.length <= MAX_OUTPUT_LENGTH) return { output: combinedOutput }
  const totalOmitted = omittedLength ? omittedLength + text.length : combinedOutput.length - MAX_OUTPUT_LENGTH
  // Either boundary may split a surrogate pair.
  const head = combinedOutput.slice(0, HEAD_LENGTH).toWellFormed()
  const tail = combinedOutput.slice(-TAIL_LENGTH).replace(/^[\udc00-\udfff]/, '\ufffd')
  const marker = `[… ${totalOmitted.toLocaleString('en-US')} characters omitted …]`
  return { output: `${head}\n${marker}\n${tail}`, omittedLength: totalOmitted }
}

export function applyContentChange(item: TimelineRecord, change: TimelineContentChange): TimelineRecord {
  if ('appendedText' in change) return { ...item, ...appendBounded(item, change.appendedText) }
  return { ...item, output: change.output, omittedLength: change.omittedLength, diff: change.diff }
}
