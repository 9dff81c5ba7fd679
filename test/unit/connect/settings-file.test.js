import { lstatSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { parse } from 'jsonc-parser'
import { expect, it } from 'vitest'
import { openSettingsFile } from '../../../plugins/lib/settings-file.ts'
import { createTempDirectory, writeTestFile } from '../../support/directories.js'

it('removes one item or key and nothing else, for any formatting of the file', async () => {
  const directory = createTempDirectory()
  const file = join(directory, 'settings.json')
  const formatting = fc.record({ indent: fc.constantFrom(0, 2, '\t'), hasTrailingCommas: fc.boolean() })
  const arbitraries = [fc.integer({ min: 1, max: 4 }), fc.nat(), fc.boolean(), formatting]
  await fc.assert(
    fc.property(...arbitraries, (length, index, isArray, { indent, hasTrailingCommas }) => {
      const names = ['a', 'b', 'c', 'd'].slice(0, length)
      const buildSettings = (items) => ({
        all: isArray ? items : Object.fromEntries(items.map((name) => [name, name])),
      })
      const text = JSON.stringify(buildSettings(names), null, indent)
      writeTestFile(directory, 'settings.json', hasTrailingCommas ? text.replace(/\s*[\]}]/, ',$&') : text)
      const settings = openSettingsFile(file)
      settings.set(['all', isArray ? index % length : names[index % length]], undefined)
      settings.save()
      const errors = []
      const remainingSettings = parse(readFileSync(file, 'utf8'), errors, { allowTrailingComma: hasTrailingCommas })
      expect([remainingSettings, errors]).toEqual([buildSettings(names.toSpliced(index % length, 1)), []])
    }),
  )
})

it('does not replace a dangling symlink', () => {
  const symlinkPath = join(createTempDirectory(), 'settings.json')
  symlinkSync(join(createTempDirectory(), 'unmounted', 'settings.json'), symlinkPath)
  expect(() => openSettingsFile(symlinkPath)).toThrow('cannot be read')
  expect(lstatSync(symlinkPath).isSymbolicLink()).toBe(true)
})
