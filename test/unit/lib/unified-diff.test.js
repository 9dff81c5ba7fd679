import { applyPatch } from 'diff'
import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { createUnifiedDiff } from '../../../plugins/lib/unified-diff.ts'

it('creates a diff that turns the old text into the new', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'b', '-', '+', '\n'), maxLength: 40 })
  const property = fc.property(text, text, (oldText, newText) => {
    expect(applyPatch(oldText, createUnifiedDiff('a.txt', oldText, newText))).toBe(newText)
  })
  return fc.assert(property, { seed: 17 })
})

it.each([[undefined], ['old\n'.repeat(2000)], ['no newline']])('keeps every line of a large change (%#)', (oldText) => {
  const newText = `${'new\n'.repeat(2000)}end`
  expect(applyPatch(oldText ?? '', createUnifiedDiff('a.txt', oldText, newText))).toBe(newText)
})
