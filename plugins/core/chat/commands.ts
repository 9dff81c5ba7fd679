import { createHash, randomUUID } from 'node:crypto'
import { createReadStream, fstatSync } from 'node:fs'
import { stat } from 'node:fs/promises'
import { basename } from 'node:path'
import stripAnsi from 'strip-ansi'
import { assertValid, BackchannelError, getErrorMessage } from '../../../kernel/index.ts'
import { chatActions, defineCommand, type CommandContext } from '../../contracts/index.ts'
import { findChat } from '../../lib/chat-lookup.ts'
import { sanitizeLine } from '../../lib/plain-text.ts'
import { decodeText } from '../../lib/text.ts'
import { validateText } from './rules/text.ts'

/** Fits a message of the maximum size in UTF-16 with CRLF line endings. */
const MAX_INPUT_BYTES = 4 * 1024 * 1024

const SEND_STATE_LABELS = {
  queued: 'Queued for',
  saved: 'Sent to',
  removed: 'Already sent, and since removed from the queue of',
}

async function readStdin(): Promise<string> {
  const chunks: Buffer[] = []
  let byteCount = 0
  for await (const chunk of process.stdin) {
    chunks.push(chunk)
    byteCount += chunk.length
    if (byteCount > MAX_INPUT_BYTES) {
      throw new BackchannelError(
        'too_large',
        'message_too_large',
        'The input is over the limit of 1 MiB. Send it with --file.',
      )
    }
  }
  const text = decodeText(Buffer.concat(chunks))
  if (text.includes('\0') || text.includes('\uFFFD')) {
    throw new BackchannelError(
      'invalid',
      'invalid_input',
      'The input is not UTF-8 text. Convert it, or send it with --file.',
    )
  }
  return stripAnsi(text).replaceAll(/\r\n?/g, '\n').trimEnd()
}

/** Reads stdin only if `words` is empty or ends with `-`: it may never close, or belong to an enclosing shell loop. */
async function readMessageText(words: string[]): Promise<string> {
  const { isTTY } = process.stdin
  if (words.length === 0) return isTTY ? '' : readStdin()
  if (words.at(-1) === '-' && (words.length === 1 || !isTTY))
    return [words.slice(0, -1).join(' '), await readStdin()].filter(Boolean).join('\n\n')
  const input = fstatSync(0)
  if (input.isFIFO() || input.isFile())
    process.stderr.write('Standard input is ignored. To send it too, end the text with a lone "-".\n')
  return words.join(' ')
}

/** Returns a deterministic idempotency key for a file of a message, so that a repeated send reuses the upload. */
async function computeUploadKey(messageId: string, path: string, index: number): Promise<string> {
  try {
    if (!(await stat(path)).isFile()) throw new Error('it is not a file')
    const digest = createHash('sha256').update(JSON.stringify([messageId, index, basename(path)]))
    for await (const chunk of createReadStream(path)) digest.update(chunk)
    return digest.digest('hex')
  } catch (error) {
    throw new BackchannelError(
      'invalid',
      'unreadable_file',
      `Cannot read ${path}: ${getErrorMessage(error)}. Nothing was sent.`,
    )
  }
}

async function runSendCommand({
  args,
  options,
  repeatedOptions: { file: paths = [] },
  act,
  upload,
  print,
}: CommandContext): Promise<void> {
  const { id: chatId, title } = findChat(
    (await act('chat.list', {})).chats,
    options.chat as string | undefined,
    '--chat',
  )
  const text = validateText(await readMessageText(args), paths)
  const message = {
    chatId,
    id: options.id ?? randomUUID(),
    text,
    mode: options.mode,
    // The sender has not seen any question that is open now.
    replyToSeq: options.mode === 'queue' ? null : undefined,
    attachmentIds: paths.map((_, index) => String(index)),
  }
  // Validate the message and read every file before the first upload.
  assertValid(chatActions['chat.send'].input, message)
  const keys = await Promise.all(paths.map((path, index) => computeUploadKey(message.id, path, index)))
  for (const [index, path] of paths.entries()) {
    const file = await upload({ chatId, name: basename(path), key: keys[index], bytes: createReadStream(path) })
    message.attachmentIds[index] = file.id
  }
  const sendResult = await act('chat.send', message)
  print(
    options.json
      ? JSON.stringify({ chatId, ...sendResult }, null, 2)
      : (sendResult.reply ?? `${SEND_STATE_LABELS[sendResult.state]} "${sanitizeLine(title)}".`),
  )
}

export const sendCommand = defineCommand({
  usage: 'send [text...]',
  description: 'send a message as the owner; reads standard input if the text is omitted or ends with "-"',
  options: {
    '--chat <chat>': "a chat's id, title or part of a title (default: the only chat)",
    '--mode <mode>': "queue or steer (default: the chat's default mode)",
    '--file <path...>': 'attach a file; may be repeated',
    '--id <id>': 'idempotency key: a message with this id is sent once',
    '--json': 'print JSON',
  },
  run: runSendCommand,
})
