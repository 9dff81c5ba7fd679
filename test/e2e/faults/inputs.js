// Generates inputs from a JSON Schema. Most are valid, so that they pass validation and reach the handler.
import * as fc from 'fast-check'

const EDGE_CASE_STRINGS = [
  ['', ' ', '\0', 'a\0b', '\r\n', '\uFEFF', '\ud800', '\u202e', '👩‍👩‍👧', 'İ', 'x'.repeat(5000), '-1', '1e999'],
  ['__proto__', 'constructor', 'toString', '..', '../x', '%', '%zz', '*', '\\', '$&', '${', '"', "'", 'NEAR("'],
  ['/goal', '/goal set \ud800', '/goal run', '/goal clear', '//goal', '<!-- end of message 1 -->', '<b>', '```'],
].flat()
const EDGE_CASE_NUMBERS = [0, 1, 2, -1, 0.5, 1e-300, 2 ** 31, 2 ** 53, 8.64e15, 2 ** 63, 1e308, -1e308]

export const textArbitrary = fc.oneof(fc.constantFrom(...EDGE_CASE_STRINGS), fc.string(), fc.string({ unit: 'binary' }))
export const jsonArbitrary = fc.oneof(
  textArbitrary,
  fc.constantFrom(...EDGE_CASE_NUMBERS),
  fc.jsonValue({ maxDepth: 2 }),
)
const createBiasedArbitrary = (commonArbitrary, rareArbitrary, weight) =>
  fc.oneof({ arbitrary: commonArbitrary, weight }, rareArbitrary)

/** `knownValues` maps a field name to an arbitrary of values that exist in the service, such as chat ids. */
export function createInputArbitrary(schema, knownValues, fieldName) {
  const validArbitrary = createValidArbitrary(schema, knownValues, fieldName)
  return createBiasedArbitrary(
    Object.hasOwn(knownValues, fieldName)
      ? createBiasedArbitrary(knownValues[fieldName], validArbitrary, 8)
      : validArbitrary,
    jsonArbitrary,
    40,
  )
}

function createValidArbitrary(schema, knownValues, fieldName) {
  if (schema.anyOf)
    return fc.oneof(...schema.anyOf.map((option) => createValidArbitrary(option, knownValues, fieldName)))
  if (schema.enum || 'const' in schema) return fc.constantFrom(...(schema.enum ?? [schema.const]))
  const { type, properties = {}, required = [], minimum = -Infinity, maximum = Infinity, maxLength } = schema
  const boundaryArbitrary = fc.constantFrom(
    ...EDGE_CASE_NUMBERS.map((number) => Math.min(Math.max(number, minimum), maximum)),
  )
  if (type === 'integer' || type === 'number') return fc.oneof(boundaryArbitrary, fc.nat(5))
  if (type === 'string') return textArbitrary.map((value) => value.slice(0, maxLength))
  if (type === 'boolean') return fc.boolean()
  if (type === 'null') return fc.constant(null)
  if (type === 'array')
    return fc.array(createInputArbitrary(schema.items, knownValues, `${fieldName}[]`), { maxLength: 3 })
  if (type !== 'object') return jsonArbitrary
  const fields = Object.entries(properties).map(([key, field]) => [key, createInputArbitrary(field, knownValues, key)])
  return fc.record(Object.fromEntries(fields), { requiredKeys: required })
}
