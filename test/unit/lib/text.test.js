import { PassThrough } from 'node:stream'
import { finished } from 'node:stream/promises'
import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { captureTail, createTextDecoder, decodeStrictUtf8, decodeText } from '../../../plugins/lib/text.ts'

const texts = fc.string({ unit: 'grapheme' })

it.each([
  ['UTF-8', (text) => Buffer.from(text)],
  ['UTF-16LE', (text) => Buffer.from(text, 'utf16le')],
  ['UTF-16BE', (text) => Buffer.from(text, 'utf16le').swap16()],
])('decodes %s by its byte order mark, and removes the mark', async (_, encode) => {
  await fc.assert(
    fc.property(texts, (text) => {
      const bytes = encode(`\uFEFF${text}`)
      expect([decodeText(bytes), createTextDecoder(bytes).decode(bytes)]).toEqual([text, text])
    }),
  )
})

it('replaces invalid UTF-8 in a file, and rejects it in a protocol', () => {
  expect(decodeText(Buffer.of(0x61, 0xff))).toBe('a\uFFFD')
  expect(() => decodeStrictUtf8(Buffer.of(0x61, 0xff))).toThrow(TypeError)
})

it('captures the tail of a stream whose chunks split a character', async () => {
  const stream = new PassThrough()
  const getTail = captureTail([stream], 3)
  for (const byte of Buffer.from('price: 5 €')) stream.write(Buffer.of(byte))
  await finished(stream.end())
  expect(getTail()).toBe('5 €')
})
