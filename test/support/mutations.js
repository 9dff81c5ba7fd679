// Generates damaged copies of a valid sequence of JSON messages.
import * as fc from 'fast-check'

const REPLACEMENTS = [
  // Removes the field.
  undefined,
  null,
  true,
  0,
  -1.5,
  1e308,
  '',
  'constructor',
  '\ud800\0',
  'x'.repeat(100_000),
  [],
  [null],
  {},
  // Converting this to a string throws.
  { toString: null },
]

function listPaths(value) {
  if (typeof value !== 'object' || value === null) return []
  return Object.entries(value).flatMap(([key, member]) => [[key], ...listPaths(member).map((path) => [key, ...path])])
}

function replaceField(message, pathIndex, replacement) {
  const paths = listPaths(message)
  if (paths.length === 0) return
  const path = paths[pathIndex % paths.length]
  path.slice(0, -1).reduce((parent, key) => parent[key], message)[path.at(-1)] = structuredClone(replacement)
}

function applyMutations(validMessages, mutations) {
  const messages = JSON.parse(JSON.stringify(validMessages))
  for (const { kind, sourceIndex, targetIndex, replacementIndex } of mutations) {
    if (messages.length === 0) break
    const index = sourceIndex % messages.length
    const message = messages[index]
    if (kind === 'replace') replaceField(message, targetIndex, REPLACEMENTS[replacementIndex])
    if (kind === 'remove' || kind === 'move') messages.splice(index, 1)
    if (kind === 'move' || kind === 'repeat')
      messages.splice(targetIndex % (messages.length + 1), 0, structuredClone(message))
  }
  return JSON.parse(JSON.stringify(messages))
}

const mutationArbitrary = fc.noBias(
  fc.record({
    kind: fc.oneof({ arbitrary: fc.constant('replace'), weight: 5 }, fc.constantFrom('remove', 'move', 'repeat')),
    sourceIndex: fc.nat(999),
    targetIndex: fc.nat(999),
    replacementIndex: fc.nat(REPLACEMENTS.length - 1),
  }),
)

/** Yields `messages` with some fields removed or replaced, and some messages removed, moved or repeated. */
export const mutateMessages = (messages) =>
  fc
    .array(mutationArbitrary, { maxLength: messages.length, size: 'max' })
    .map((mutations) => applyMutations(messages, mutations))
