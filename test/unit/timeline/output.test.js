import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { stripTerminalChunk } from '../../../plugins/features/timeline/terminal-text.ts'
import { appendBounded } from '../../../plugins/lib/bounded-output.ts'

const OPTIONS = { seed: 17, numRuns: 200 }

it('bounds an output identically however it is chunked, and never splits a surrogate pair', async () => {
  const chunk = fc.tuple(fc.constantFrom('a', 'line\n', '😀'), fc.nat(9000)).map(([text, count]) => text.repeat(count))
  await fc.assert(
    fc.property(fc.array(chunk, { minLength: 1, maxLength: 8 }), (chunks) => {
      const boundedOutput = chunks.reduce(appendBounded, {})
      expect(boundedOutput).toEqual(appendBounded({}, chunks.join('')))
      expect(boundedOutput.output.isWellFormed()).toBe(true)
      expect(boundedOutput.omittedLength ?? 0).toBe(Math.max(0, chunks.join('').length - 32_000))
    }),
    OPTIONS,
  )
})

it('strips terminal escapes that are split at any index', async () => {
  const textsByToken = {
    'plain [0m ': 'plain [0m ',
    '\x1b[1;38;5;196m': '',
    '\x1b[?25l': '',
    '\x1b[2K': '',
    '\x1b(B': '',
    '\x1b]0;title\x07': '',
    '\x1b]8;;file:///a\x1b\\': '',
    '\r\n': '\n',
    '\r50%': '\n50%',
    '\t\0': '\t',
  }
  const tokens = fc.array(fc.constantFrom(...Object.keys(textsByToken)))
  await fc.assert(
    fc.property(tokens, fc.integer({ min: 1, max: 9 }), (sequence, chunkLength) => {
      const input = sequence.join('')
      let output = ''
      let remainder = ''
      for (let index = 0; index < input.length; index += chunkLength) {
        const result = stripTerminalChunk(remainder + input.slice(index, index + chunkLength))
        output += result.text
        remainder = result.remainder
      }
      expect(output).toBe(sequence.map((token) => textsByToken[token]).join(''))
    }),
    OPTIONS,
  )
})
