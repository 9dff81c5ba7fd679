const REFERENCE_SCHEMA = { type: 'string', pattern: '\\$\\{(env|file):' }

interface Schema {
  required?: unknown
  pattern?: unknown
  enum?: unknown
  properties?: Record<string, object>
  description?: string
}

/** Relaxes `schema` for an editor, which validates the raw file, without defaults or resolved references. */
function relaxSchema(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(relaxSchema)
  if (typeof schema !== 'object' || schema === null) return schema
  const { required, properties, pattern, enum: choices, description } = schema as Schema
  const copy: Schema = Object.fromEntries(
    Object.entries(schema).map(([key, child]) => [key, key === 'default' ? child : relaxSchema(child)]),
  )
  if (Array.isArray(required))
    copy.required = required.filter((key: string) => !('default' in (properties?.[key] ?? {})))
  return typeof pattern === 'string' || Array.isArray(choices) ? { description, anyOf: [copy, REFERENCE_SCHEMA] } : copy
}

export const buildEditorSchema = (schema: object): object => ({
  $schema: 'http://json-schema.org/draft-07/schema#',
  allowComments: true,
  allowTrailingCommas: true,
  ...(relaxSchema(schema) as object),
})
