import { expect, it } from 'vitest'
import { findCompletions } from '../../../ui/features/sessions/completion.ts'

const COMMANDS = ['code-review', 'review-all', 'Review', 'clear'].map((name) => ({ name, description: '' }))

it.each([
  ['/', ['code-review', 'review-all', 'Review', 'clear']],
  ['/review', ['Review', 'review-all', 'code-review']],
  ['/CL', ['clear']],
  ['/clear ', []],
  ['/clear\n', []],
  ['//clear', []],
  ['/code/review', []],
  ['see /clear', []],
  ['', []],
])('completes %j with %j', (text, expectedNames) => {
  expect(findCompletions(text, COMMANDS).map(({ name }) => name)).toEqual(expectedNames)
})
