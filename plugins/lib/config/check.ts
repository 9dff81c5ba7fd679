import {
  getErrorMessage,
  findValidationError,
  type ConfigValidator,
  type ValidationError,
} from '../../../kernel/index.ts'
import { readTextFile, type ConfigValues } from './file.ts'
import { expandReferences, REFERENCE_PATTERN } from './references.ts'

export interface CheckedConfig {
  /** With defaults and resolved references. A string with an unresolved reference stays as written. */
  values: ConfigValues
  referenceErrors: ValidationError[]
  /** The first violation of the schema or of a validator. */
  error?: ValidationError
}

/** Resolves the references in `raw`, applies defaults, and validates the result. */
export function checkConfig(
  file: string,
  raw: ConfigValues,
  schema: object,
  validators: readonly ConfigValidator[],
): CheckedConfig {
  const referenceErrors: ValidationError[] = []

  function resolveReferences(value: unknown, path: string[]): unknown {
    if (Array.isArray(value)) return value.map((item, index) => resolveReferences(item, [...path, String(index)]))
    if (typeof value === 'object' && value !== null) {
      const entries = Object.entries(value).map(([key, child]) => [key, resolveReferences(child, [...path, key])])
      return Object.fromEntries(entries)
    }
    try {
      return typeof value === 'string' ? expandReferences(value, file, readTextFile) : value
    } catch (error) {
      referenceErrors.push({ path, text: getErrorMessage(error) })
      return value
    }
  }

  const values = resolveReferences(raw, []) as ConfigValues
  const usedSchema = pruneSchema(schema, values)
  let error = findValidationError(
    internSchema(referenceErrors.length > 0 ? allowReferences(usedSchema) : usedSchema),
    values,
  )
  for (const validate of validators) error ??= validate(values)
  return { values, referenceErrors, error }
}

const schemasByJson = new Map<string, object>()

/** Returns one object for all equal schemas, because the validator compiles each object and never frees it. */
const internSchema = (schema: object): object => schemasByJson.getOrInsert(JSON.stringify(schema), schema)

/** A copy of `schema` whose `pattern` and `enum` constraints also accept a string that contains a reference. */
function allowReferences(schema: object): object {
  const reference = { type: 'string', pattern: REFERENCE_PATTERN.source }
  return JSON.parse(JSON.stringify(schema), (_, node) => {
    const isConstrained = typeof node?.pattern === 'string' || Array.isArray(node?.enum)
    return isConstrained ? { type: node.type, default: node.default, if: reference, else: node } : node
  })
}

interface SchemaNode {
  default?: unknown
  properties?: Record<string, SchemaNode>
}

/**
 * Reduces the schema of each key that `value` omits to its defaults. Compiling the constraints of every plugin's keys
 * would take an eighth of the start-up time.
 */
function pruneSchema(schema: SchemaNode, value: unknown): SchemaNode {
  const hasNestedDefaults =
    typeof schema.default === 'object' && !!(schema.properties ?? Object.keys(schema.default ?? {})[0])
  if (value === undefined && !hasNestedDefaults) return { default: schema.default }
  if (!schema.properties) return schema
  const children = Object(value ?? schema.default) as ConfigValues
  const entries = Object.entries(schema.properties).map(([key, child]) => [key, pruneSchema(child, children[key])])
  return { ...schema, properties: Object.fromEntries(entries) }
}
