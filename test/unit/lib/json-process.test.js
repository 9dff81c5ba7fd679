import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { PassThrough, Readable } from 'node:stream'
import { expect, it, vi } from 'vitest'
import { createJsonProcess } from '../../../plugins/lib/json-process.ts'

const readMessages = (chunks, options) =>
  Array.fromAsync(createJsonProcess(new PassThrough(), Readable.from(chunks), options).messages)

it('yields only the lines that are JSON objects', async () => {
  const chunks = ['Welcome!\n\n{"a":', '1}\r\n{"broken\n[1]\nnull\n42\n', ' {"b":"\u2028"}']
  expect(await readMessages(chunks)).toEqual([{ a: 1 }, { b: '\u2028' }])
})

it('skips a line of 600 MB, which no string could hold, and reports it once', async () => {
  const megabyte = 'x'.repeat(1024 * 1024)
  const onOverflow = vi.fn()
  const chunks = ['{"a":"', ...Array(600).fill(megabyte), '"}\n{"b":2}\n']
  expect(await readMessages(chunks, { onOverflow })).toEqual([{ b: 2 }])
  expect(onOverflow).toHaveBeenCalledOnce()
})

it('exchanges messages with a child process, and ignores a write after its stdin has closed', async () => {
  const script = `process.stdin.once('data', (line) => {
    fs.closeSync(0)
    process.stdout.write(line, () => process.exit())
  })`
  const child = spawn(process.execPath, ['-e', script])
  const closed = once(child, 'close')
  const { send, messages } = createJsonProcess(child.stdin, child.stdout)
  send({ text: 'two\nlines' })
  const receivedMessages = []
  for await (const message of messages) {
    receivedMessages.push(message)
    send({ text: 'x'.repeat(1024 * 1024) })
  }
  await closed
  send({ text: 'after the exit' })
  expect(receivedMessages).toEqual([{ text: 'two\nlines' }])
})
