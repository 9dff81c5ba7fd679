import { Readable } from 'node:stream'
import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { readLines } from '../../../plugins/lib/lines.ts'

const lineArbitrary = fc
  .string({ unit: fc.constantFrom('a', 'é', '😀', '\u2028', '\u2029', '\u0085', '\v', '\f', '\r', '\uFEFF') })
  .filter((line) => !line.endsWith('\r'))

function createStream(text, chunkSize) {
  const bytes = Buffer.from(text)
  const length = Math.ceil(bytes.length / chunkSize)
  return Readable.from(Array.from({ length }, (_, index) => bytes.subarray(index * chunkSize, (index + 1) * chunkSize)))
}

it('ends a line only at LF, and skips exactly the lines over maxLength, wherever the chunks end', async () => {
  const sizeArbitrary = fc.integer({ min: 1, max: 20 })
  const property = fc.asyncProperty(
    fc.array(lineArbitrary),
    sizeArbitrary,
    sizeArbitrary,
    async (lines, chunkSize, maxLength) => {
      let overflowCount = 0
      const stream = createStream(lines.map((line) => `${line}\n`).join(''), chunkSize)
      const actual = await Array.fromAsync(readLines(stream, { maxLength, onOverflow: () => overflowCount++ }))
      expect(actual).toEqual(lines.filter(({ length }) => length <= maxLength))
      expect(overflowCount).toBe(lines.length - actual.length)
    },
  )
  await fc.assert(property)
})

it('accepts CRLF and a last line without LF', async () => {
  expect(await Array.fromAsync(readLines(createStream('a\r\n\r\nb', 2)))).toEqual(['a', '', 'b'])
})

it('throws at a line over maxLength by default', async () => {
  await expect(Array.fromAsync(readLines(createStream('abcd', 1), { maxLength: 3 }))).rejects.toThrow('limit of 3')
})
