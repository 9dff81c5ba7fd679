import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { parseDiffLines } from '../../../ui/core/components/diff-lines.ts'

const listKinds = (lines) => parseDiffLines(lines.join('\n')).map(({ kind }) => kind)

it('distinguishes file headers from changed lines that resemble them', () => {
  const file = ['--- a/a.sql', '+++ b/a.sql', '@@ -1,2 +1,2 @@', ' kept', '--- comment', '+++ increment']
  const expectedKinds = ['header', 'header', 'hunk', 'context', 'removed', 'added']
  expect(listKinds([...file, ...file])).toEqual([...expectedKinds, ...expectedKinds])
})

it('classifies changed lines without a valid hunk header', () => {
  expect(listKinds(['@@', '-old', '+new', '[… omitted …]'])).toEqual(['hunk', 'removed', 'added', 'header'])
})

it('omits no text', async () => {
  const line = fc.oneof(fc.string(), fc.constantFrom('@@ -1 +1 @@', '--- a', '+b', '\\ No newline at end of file'))
  await fc.assert(
    fc.property(fc.array(line, { minLength: 1 }), (lines) => {
      expect(parseDiffLines(`${lines.join('\n')}\n`).map(({ text }) => text)).toEqual(lines)
    }),
    { seed: 17 },
  )
})
