// Converts an MCP server's form to questions, and the owner's answers to the form's content.
import type { AgentQuestion } from '../../../contracts/index.ts'

interface Choices {
  enum?: string[]
  enumNames?: string[]
  oneOf?: { const: string; title: string }[]
  anyOf?: { const: string; title: string }[]
}

interface FieldSchema extends Choices {
  type: 'string' | 'number' | 'integer' | 'boolean' | 'array'
  title?: string
  description?: string
  items?: Choices
}

export type FormFields = Record<string, FieldSchema>

function listChoices(field: FieldSchema): { label: string; value: unknown }[] {
  if (field.type === 'boolean') return [true, false].map((value) => ({ label: value ? 'Yes' : 'No', value }))
  const { enum: values = [], enumNames, oneOf, anyOf } = field.items ?? field
  return (
    (oneOf ?? anyOf)?.map((choice) => ({ label: choice.title, value: choice.const })) ??
    values.map((value, index) => ({ label: enumNames?.[index] ?? value, value }))
  )
}

export const buildFormQuestions = (fields: FormFields): AgentQuestion[] =>
  Object.entries(fields).map(([id, field]) => ({
    id,
    text: [field.title ?? id, field.description].filter(Boolean).join(': '),
    options: listChoices(field).map(({ label }) => ({ label })),
    allowsMultiple: field.type === 'array',
  }))

/** An answer that does not fit the field stays text, so that the server reports it. */
function parseAnswer(field: FieldSchema, answer: string): unknown {
  const choice = listChoices(field).find(({ label }) => label === answer)
  if (choice) return choice.value
  const isNumeric = field.type === 'number' || field.type === 'integer'
  return isNumeric && answer.trim() && Number.isFinite(Number(answer)) ? Number(answer) : answer
}

export function buildFormContent(fields: FormFields, answers: Record<string, string[]>): object {
  const content: Record<string, unknown> = {}
  for (const [id, field] of Object.entries(fields)) {
    const values = answers[id]?.map((answer) => parseAnswer(field, answer)) ?? []
    if (values.length > 0) content[id] = field.type === 'array' ? values : values[0]
  }
  return content
}
