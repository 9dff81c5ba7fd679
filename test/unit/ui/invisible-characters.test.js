import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { escapeCommand, escapeText } from '../../../ui/features/approvals/invisible-characters.ts'

it.each([
  ['a bidirectional override', 'a\u202Eb', 'a⟨U+202E⟩b'],
  ['a zero-width joiner between letters', 'a\u200Db', 'a⟨U+200D⟩b'],
  ['a terminal escape and a carriage return', '\x1B[2K\rls', '⟨U+001B⟩[2K⟨U+000D⟩ls'],
  ['a no-break space and a Hangul filler', '\u00A0\u3164', '⟨U+00A0⟩⟨U+3164⟩'],
  ['a tag character after an emoji', '😀\u{E0041}', '😀⟨U+E0041⟩'],
  ['a lone surrogate', '\uD800', '⟨U+D800⟩'],
  ['no visible text, tab or line feed', 'é 日本\tשלום\n', 'é 日本\tשלום\n'],
])('escapes %s', (_, text, expected) => {
  expect([escapeCommand(text), escapeText(text)]).toEqual([expected, expected])
})

it('keeps emoji sequences and CRLF in text, but not in a command', () => {
  const text = '⚠️ 👩‍💻 1️⃣\r\n'
  expect(escapeText(text)).toBe(text)
  expect(escapeCommand(text)).toBe('⚠⟨U+FE0F⟩ 👩⟨U+200D⟩💻 1⟨U+FE0F⟩⃣⟨U+000D⟩\n')
})

it('loses no character, and leaves no bidirectional control', async () => {
  const restoreText = (text) => text.replaceAll(/⟨U\+(\w+)⟩/g, (_, hex) => String.fromCodePoint(parseInt(hex, 16)))
  const unit = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 1 }),
    fc.constantFrom('\u202E', '\u2066', '\u061C', '\r', '\n', '😀'),
  )
  const property = fc.property(fc.string({ unit }), fc.constantFrom(escapeCommand, escapeText), (text, escape) => {
    expect(restoreText(escape(text))).toBe(text)
    expect(escape(text)).not.toMatch(/\p{Bidi_Control}/u)
  })
  await fc.assert(property, { seed: 17 })
})
