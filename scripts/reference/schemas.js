// The pages generated from JSON Schemas: the config keys, the tools and the owner API.
import { formatCode, formatPage, escapeProse, formatTable } from './markdown.js'

function formatType(schema) {
  if (schema.anyOf) return schema.anyOf.map(formatType).join(' or ')
  if (schema.enum || 'const' in schema)
    return (schema.enum ?? [schema.const]).map((value) => formatCode(JSON.stringify(value))).join(' or ')
  if (schema.type === 'array') return `array of ${formatType(schema.items ?? {})}`
  const { minimum = schema.exclusiveMinimum, maximum, type = 'any' } = schema
  return maximum === undefined ? type : `${type}, ${minimum} to ${maximum}`
}

function* walkSchema(path, schema) {
  yield [path, schema]
  yield* walkChildSchemas(path, schema)
}

function* walkChildSchemas(path, { anyOf = [], properties = {}, patternProperties = {} }) {
  for (const variant of anyOf) yield* walkChildSchemas(path, variant)
  for (const entry of Object.values(patternProperties)) yield* walkChildSchemas(`${path}.<name>`, entry)
  for (const [key, child] of Object.entries(properties)) yield* walkSchema(`${path}.${key}`, child)
}

const MANUAL_LINKS = {
  mcpServers: 'See [Tools](../tools.md#an-entry).',
  openaiTunnel: 'See [ChatGPT](../chatgpt.md).',
  agentChat: 'See [the browser companion](../browser.md#settings).',
}
const FLAG_LABELS = { restart: '*Restart.*', fileOnly: '*File only.*', secret: '*Secret.*' }

export function renderConfigPage(keys) {
  const rows = keys
    .flatMap(({ path, schema }) => [...walkSchema(path.join('.'), schema)])
    .map(([key, schema]) => {
      const defaultJson = JSON.stringify(schema.default) ?? ''
      const flagLabels = Object.keys(FLAG_LABELS)
        .filter((flag) => schema[flag])
        .map((flag) => FLAG_LABELS[flag])
      const defaultCell = defaultJson.length > 60 ? 'See Settings' : defaultJson && formatCode(defaultJson)
      return [
        formatCode(key),
        formatType(schema),
        defaultCell,
        [escapeProse(schema.description ?? schema.title) || MANUAL_LINKS[key.split('.')[0]], ...flagLabels].join(' '),
      ]
    })
  return formatPage(
    'Config keys',
    'See [Configuration](../configuration.md) for the file format and the flags.',
    formatTable(
      ['Key', 'Type', 'Default', 'Description'],
      rows.toSorted(([a], [b]) => a.localeCompare(b, 'en')),
    ),
  )
}

export function renderToolsPage(tools) {
  const sections = tools.map(({ name, description, input, kind = 'work' }) => {
    const rows = Object.entries(input).map(([key, schema]) => [
      formatCode(key + (schema['~optional'] ? '?' : '')),
      formatType(schema),
      escapeProse(schema.description),
    ])
    return [
      `## ${name}`,
      `${escapeProse(description)} (Kind: ${kind}.)`,
      rows.length > 0 && formatTable(['Argument', 'Type', 'Description'], rows),
    ]
  })
  return formatPage(
    'Agent tools',
    'As the model reads them. Each also takes `handle`. See the [agent protocol](../agent-protocol.md) for the rules.',
    sections,
  )
}

const formatFields = ({ properties = {}, required = [] }) =>
  Object.keys(properties)
    .map((key) => formatCode(required.includes(key) ? key : `${key}?`))
    .join(', ')

export function renderActionsPage(actions) {
  const rows = actions.map(({ name, description, input, output }) => [
    formatCode(name),
    escapeProse(description),
    formatFields(input),
    formatFields(output),
  ])
  const introduction =
    'See the [owner API](../owner-api.md) for how to call them, and [openapi.json](openapi.json) for the full schemas.'
  return formatPage('Owner actions', introduction, formatTable(['Action', 'Description', 'Input', 'Output'], rows))
}

const createJsonContent = (schema) => ({ 'application/json': { schema } })
const STRING_SCHEMA = { type: 'string' }
const ERROR_SCHEMA = {
  type: 'object',
  required: ['error'],
  properties: {
    error: {
      type: 'object',
      required: ['code', 'message'],
      properties: { code: STRING_SCHEMA, message: STRING_SCHEMA },
    },
  },
}

function createOperation(operationId, summary, content, output, extraFields) {
  const responses = {
    200: { description: 'Success.', content: createJsonContent(output) },
    default: { $ref: '#/components/responses/Failure' },
  }
  return { post: { operationId, summary, ...extraFields, requestBody: { required: true, content }, responses } }
}

export function renderOpenApi(actions, version, attachment) {
  const parameters = ['chatId', 'name', 'key'].map((name) => ({
    name,
    in: 'query',
    required: name !== 'key',
    schema: STRING_SCHEMA,
  }))
  const paths = [
    ...actions.map(({ name, description, input, output, isPublic }) => [
      `/api/${name}`,
      createOperation(name, description, createJsonContent(input), output, isPublic ? { security: [] } : {}),
    ]),
    [
      '/api/files',
      createOperation(
        'files',
        'Uploads a file. Repeating a `key` returns the first.',
        { 'application/octet-stream': {} },
        attachment,
        { parameters },
      ),
    ],
  ]
  const metadata = {
    openapi: '3.1.0',
    info: { title: 'Backchannel owner API', version },
    servers: [{ url: 'http://127.0.0.1:3120' }],
    security: [{ owner: [] }],
    components: {
      securitySchemes: { owner: { type: 'http', scheme: 'bearer' } },
      responses: {
        Failure: { description: 'Error. errors.md lists the codes.', content: createJsonContent(ERROR_SCHEMA) },
      },
    },
  }
  return `${JSON.stringify({ ...metadata, paths: Object.fromEntries(paths) }, null, 1)}\n`
}
