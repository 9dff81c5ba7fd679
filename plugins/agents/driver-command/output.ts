// Prepares the output of an agent's process for the transcript.
import type { Readable } from 'node:stream'
import stripAnsi from 'strip-ansi'
import { maskSecrets } from '../../lib/secrets.ts'
import { captureTail } from '../../lib/text.ts'

export const MAX_ANSWER_LENGTH = 100_000
export const MAX_ERROR_LENGTH = 1500

/** The values that an agent's process has, and that its output must not show. */
export interface ProcessSecrets {
  token?: string
  configSecrets: string[]
}

/** Removes terminal escape sequences and control characters. */
export function cleanOutput(text: string): string {
  return stripAnsi(text)
    .replaceAll(/[^\P{Cc}\n\t]/gu, '')
    .trim()
}

/** Returns a getter for the end of `stream`. It buffers twice `maxLength`, since `cleanOutput` shortens the text. */
export const captureOutput = (stream: Readable, maxLength: number): (() => string) =>
  captureTail([stream], 2 * maxLength)

export const removeToken = (text: string, { token }: ProcessSecrets): string =>
  token ? text.replaceAll(token, '…') : text

function formatOutput(output: string, secrets: ProcessSecrets, maxLength: number): string {
  const text = cleanOutput(removeToken(output, secrets))
  return (text.length > maxLength ? `…${text.slice(-maxLength)}` : text).toWellFormed()
}

export const formatAnswer = (text: string, secrets: ProcessSecrets): string =>
  formatOutput(text, secrets, MAX_ANSWER_LENGTH)

export const formatError = (text: string, secrets: ProcessSecrets): string =>
  formatOutput(maskSecrets(text, secrets.configSecrets), secrets, MAX_ERROR_LENGTH)
