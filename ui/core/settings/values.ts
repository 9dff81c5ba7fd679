// Converts between a setting's value and the text of its field. The service validates the value.

export interface Schema {
  type?: string
  title?: string
  description?: string
  enum?: unknown[]
  anyOf?: Schema[]
  items?: Schema
  default?: unknown
  examples?: unknown[]
  restart?: boolean
}

export type FieldKind = 'switch' | 'choice' | 'number' | 'text' | 'lines' | 'json'

const getVariants = (schema: Schema): Schema[] => schema.anyOf ?? [schema]
export const isNullable = (schema: Schema): boolean => getVariants(schema).some(({ type }) => type === 'null')

export function getFieldKind(schema: Schema): FieldKind {
  const [variant, ...otherVariants] = getVariants(schema).filter(({ type }) => type !== 'null')
  if (!variant || otherVariants.length > 0) return 'json'
  if (variant.enum?.every((choice) => typeof choice === 'string')) return 'choice'
  if (variant.type === 'array') return variant.items?.type === 'string' ? 'lines' : 'json'
  const kindsByType: Record<string, FieldKind> = {
    boolean: 'switch',
    integer: 'number',
    number: 'number',
    string: 'text',
  }
  return kindsByType[variant.type ?? ''] ?? 'json'
}

export function formatFieldValue(value: unknown, schema: Schema): string {
  if (value === undefined || value === null) return ''
  if (getFieldKind(schema) === 'lines') return (value as string[]).join('\n')
  return typeof value === 'string' && getFieldKind(schema) !== 'json' ? value : JSON.stringify(value, null, 2)
}

export const splitLines = (text: string): string[] =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)

/**
 * Returns `undefined` for the default. Unparsable input is returned as a string, so that the service reports the
 * expected type.
 */
export function parseFieldValue(input: string, schema: Schema): unknown {
  const text = input.trim()
  if (!text) return isNullable(schema) ? null : undefined
  const kind = getFieldKind(schema)
  if (kind === 'lines') return splitLines(text)
  if (kind === 'text' || kind === 'choice') return text
  // Accept an array of numbers without brackets.
  if (schema.type === 'array' && /^\d[\d\s,.]*$/.test(text)) return text.match(/[\d.]+/g)!.map(Number)
  try {
    return JSON.parse(text)
  } catch {
    return text
  }
}
