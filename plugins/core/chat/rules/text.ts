import { BackchannelError } from '../../../../kernel/index.ts'
import type { Attachment } from '../../../contracts/index.ts'
import { stripMarkdown } from '../../../lib/markdown-preview.ts'

const MAX_MESSAGE_BYTES = 1024 * 1024

/** Returns `text` as well-formed Unicode. Throws if it is too large, or if it is blank and there are no `files`. */
export function validateText(text: string, files: unknown[] = []): string {
  const byteCount = Buffer.byteLength(text)
  if (byteCount > MAX_MESSAGE_BYTES) {
    const message = `The message is ${byteCount.toLocaleString('en')} bytes, over the limit of 1 MiB. Send it in parts.`
    throw new BackchannelError('too_large', 'message_too_large', message)
  }
  if (!/\S/.test(text) && files.length === 0)
    throw new BackchannelError('invalid', 'empty_message', 'The message is empty. Write some text.')
  return text.toWellFormed()
}

/** Returns `position`, or `position - 1` if it would split a surrogate pair. */
export const alignToCodePoint = (text: string, position: number): number =>
  position > 0 && (text.codePointAt(position - 1) ?? 0) > 0xffff ? position - 1 : position

/** Returns `text` or, if it is blank, the names of the `attachments`. */
export const getSummaryText = (text: string, attachments: Attachment[] = []): string =>
  /\S/.test(text) ? text : attachments.map(({ name, isPasted }) => (isPasted ? 'Image' : name)).join(', ')

/** Collapses `text` to one line of at most `length` characters, with an ellipsis if it is truncated. */
export function buildPreview(text: string, length: number): string {
  const head = text.trimStart()
  const line = head
    .slice(0, alignToCodePoint(head, length * 4))
    .replaceAll(/\s+/g, ' ')
    .trimEnd()
  const isComplete = line.length <= length && head.length <= length * 4
  return isComplete ? line : `${line.slice(0, alignToCodePoint(line, length - 1)).trimEnd()}…`
}

/** Like `buildPreview`, with Markdown syntax removed. */
export function buildPlainTextPreview(markdown: string, length: number): string {
  const head = markdown.slice(0, alignToCodePoint(markdown, length * 8))
  const plainText = stripMarkdown(head)
  return buildPreview(plainText, length) || buildPreview(markdown, length)
}
