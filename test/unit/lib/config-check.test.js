import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { findValidationError } from '../../../kernel/index.ts'
import { checkConfig } from '../../../plugins/lib/config/check.ts'

const port = { type: 'integer', minimum: 1, default: 80 }
const server = { type: 'object', properties: { port, host: { type: 'string' } }, additionalProperties: false }
const schema = {
  type: 'object',
  additionalProperties: false,
  required: ['host'],
  properties: {
    port,
    host: { type: 'string' },
    primary: { ...server, default: {} },
    secondary: server,
    replicas: { type: 'array', items: server, default: [{}] },
    named: { type: 'object', additionalProperties: server, default: {} },
  },
}

it('gives the same defaults and errors as the whole schema, whichever keys the file omits', async () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, fc.constantFrom(0, 8, 'a', null), fc.array(tie('value')), tie('object')),
    object: fc.dictionary(fc.constantFrom(...Object.keys(schema.properties)), tie('value'), { maxKeys: 2 }),
  }))
  const config = fc.dictionary(fc.constantFrom(...Object.keys(schema.properties)), value, { maxKeys: 2 })
  await fc.assert(
    fc.property(config, fc.constantFrom({}, { host: 'a' }), (keys, base) => {
      const rawConfig = { ...base, ...keys }
      const values = JSON.parse(JSON.stringify(rawConfig))
      const error = findValidationError(schema, values)
      expect(checkConfig('config.json', rawConfig, schema, [])).toEqual({ values, error, referenceErrors: [] })
    }),
    { numRuns: 200 },
  )
})
