import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { defaultPlugins } from '../../../plugins/index.ts'

const UI_DIRECTORY = join(import.meta.dirname, '../../../ui')

// The app names services by their id, so that it does not bundle the contracts. A stale id would hide a feature.
it('names only services that a default plugin reports as its own', () => {
  const providedIds = defaultPlugins.map(({ provides = {} }) => provides.id ?? Object.values(provides)[0]?.id)
  const namedIds = globSync('**/*.{ts,svelte}', { cwd: UI_DIRECTORY }).flatMap(
    (file) => readFileSync(join(UI_DIRECTORY, file), 'utf8').match(/(?<=')[a-z-]+@\d+(?=')/g) ?? [],
  )
  expect(namedIds.length).toBeGreaterThan(5)
  expect(namedIds.filter((id) => !providedIds.includes(id))).toEqual([])
})
