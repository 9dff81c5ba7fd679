import { Ajv, type ErrorObject, type ValidateFunction } from 'ajv'
import { closest, distance } from 'fastest-levenshtein'
import type { Static, TSchema } from 'typebox'
import { BackchannelError } from './errors.ts'

export interface ValidationError {
  path: string[]
  text: string
}

// Schemas are compiled on first use, without the meta-schema or the optimiser: together these would double start-up.
const ajv = new Ajv({
  useDefaults: true,
  verbose: true,
  strict: false,
  meta: false,
  validateSchema: false,
  validateFormats: false,
  code: { optimize: false },
})
const validators = new WeakMap<object, ValidateFunction>()

/** Applies the defaults of `schema` to `value`, in place, and returns the first validation error. */
export function findValidationError(schema: object, value: unknown): ValidationError | undefined {
  const validate = validators.getOrInsertComputed(schema, () => ajv.compile(schema))
  return validate(value) ? undefined : describeAjvError(findRootCause(validate.errors!))
}

/** A union's own error is last. If the value and exactly one variant are objects, that variant's error is more specific. */
function findRootCause(errors: ErrorObject[]): ErrorObject {
  const lastError = errors.at(-1)!
  const variants: { type?: string }[] = lastError.keyword === 'anyOf' ? lastError.parentSchema!.anyOf : []
  const isOneObject =
    describeValue(lastError.data) === 'an object' && variants.filter(({ type }) => type === 'object').length === 1
  const isVariantError = ({ instancePath, keyword }: ErrorObject): boolean =>
    instancePath !== lastError.instancePath || keyword === 'required' || keyword === 'additionalProperties'
  const variantErrors = isOneObject ? errors.filter(isVariantError) : []
  return variantErrors.length > 0 ? findRootCause(variantErrors) : lastError
}

export function assertValid<S extends TSchema>(schema: S, value: unknown): asserts value is Static<S> {
  const error = findValidationError(schema, value)
  if (error) throw new BackchannelError('invalid', 'invalid_input', formatValidationError(error, 'input'))
}

export const formatValidationError = ({ path, text }: ValidationError, rootName: string): string =>
  `${path.join('.') || rootName}: ${text}`

const TYPE_AND_RANGE_KEYWORDS = ['type', 'enum', 'const', 'anyOf', 'minimum', 'exclusiveMinimum', 'maximum']

function describeAjvError(error: ErrorObject): ValidationError {
  const { instancePath, keyword, params, parentSchema: schema = {}, data, message } = error
  const segments = instancePath.split('/').slice(1)
  const path = segments.map((segment) => segment.replaceAll('~1', '/').replaceAll('~0', '~'))
  if (keyword === 'required') return { path: [...path, params.missingProperty], text: 'is required' }
  if (keyword === 'additionalProperties') {
    const key: string = params.additionalProperty.slice(0, 80)
    return { path: [...path, key], text: `unknown key; ${suggestKey(key, schema.properties ?? {})}` }
  }
  if (keyword === 'pattern' && schema.examples) return { path, text: `must look like ${schema.examples[0]}` }
  if (keyword === 'pattern' && params.pattern === '\\S') return { path, text: 'must not be empty' }
  if (keyword === 'minLength' && params.limit === 1) return { path, text: 'must not be empty' }
  if (!TYPE_AND_RANGE_KEYWORDS.includes(keyword)) return { path, text: message ?? 'is not valid' }
  // A string value is omitted from the message, because it may be a secret.
  const stringSuffix = keyword === 'type' ? ', got a string' : ''
  const actualSuffix = typeof data === 'string' ? stringSuffix : `, got ${describeValue(data)}`
  return { path, text: `must be ${describeExpectedValue(schema)}${actualSuffix}` }
}

function suggestKey(key: string, properties: Record<string, { type?: string }>): string {
  const knownKeys = Object.keys(properties)
  const [outer = '', ...inner] = key.split('.')
  if (inner.length > 0 && properties[outer]?.type === 'object')
    return `put "${inner.join('.')}" inside "${outer}": { … }`
  const nearestKey = closest(key, knownKeys) as string | undefined
  if (nearestKey === undefined) return 'this object accepts no keys'
  const isNear = distance(key, nearestKey) <= Math.max(2, key.length / 2)
  return isNear ? `did you mean "${nearestKey}"?` : `known keys: ${knownKeys.join(', ')}`
}

function describeValue(value: unknown): string {
  if (Array.isArray(value)) return 'an array'
  return value !== null && typeof value === 'object' ? 'an object' : String(value)
}

const addArticle = (noun: string): string => `${/^[aeiou]/.test(noun) ? 'an' : 'a'} ${noun}`

function describeExpectedValue(schema: NonNullable<ErrorObject['parentSchema']>): string {
  if (schema.anyOf) return schema.anyOf.map(describeExpectedValue).join(' or ')
  if (schema.enum) return schema.enum.map((value: unknown) => JSON.stringify(value)).join(' or ')
  if ('const' in schema) return JSON.stringify(schema.const)
  const type = typeof schema.type === 'string' && schema.type !== 'null' ? addArticle(schema.type) : String(schema.type)
  if ('exclusiveMinimum' in schema)
    return `${type} above ${schema.exclusiveMinimum}${'maximum' in schema ? `, up to ${schema.maximum}` : ''}`
  if ('minimum' in schema && 'maximum' in schema) return `${type} from ${schema.minimum} to ${schema.maximum}`
  if ('minimum' in schema) return `${type} of at least ${schema.minimum}`
  return 'maximum' in schema ? `${type} of at most ${schema.maximum}` : type
}
