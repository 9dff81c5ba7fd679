// The tools that the suite expects a server to have. Backchannel serves them through the bridge.
import { setTimeout as sleep } from 'node:timers/promises'
import { Server } from '@modelcontextprotocol/server'
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio'

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=='
const SILENCE = 'UklGRiQAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQAAAAA='

const text = { type: 'text', text: 'Some text.' }
const image = { type: 'image', mimeType: 'image/png', data: PIXEL }
const resource = { type: 'resource', resource: { uri: 'test://embedded', mimeType: 'image/png', blob: PIXEL } }

const tools = {
  test_simple_text: () => ({ content: [text] }),
  test_image_content: () => ({ content: [image] }),
  test_audio_content: () => ({ content: [{ type: 'audio', mimeType: 'audio/wav', data: SILENCE }] }),
  test_embedded_resource: () => ({ content: [resource] }),
  test_multiple_content_types: () => ({ content: [text, image, resource] }),
  test_error_handling: () => ({ content: [text], isError: true }),
  // The suite checks that these put no log message and no request on the stream.
  test_logging_tool: () => ({ content: [text] }),
  test_streaming_elicitation: () => ({ content: [text] }),
  json_schema_2020_12_tool: () => ({ content: [text] }),
  async test_tool_with_progress({ _meta: { progressToken }, notify }) {
    for (const progress of [0, 50, 100]) {
      await notify({ method: 'notifications/progress', params: { progressToken, progress, total: 100 } })
      await sleep(50)
    }
    return { content: [text] }
  },
}

const RICH_SCHEMA = JSON.parse(`{
  "$schema": "https://json-schema.org/draft/2020-12/schema",
  "type": "object",
  "$defs": { "address": { "$anchor": "addressDef", "type": "object" } },
  "properties": { "address": { "$ref": "#/$defs/address" }, "phone": { "type": "string" }, "email": { "type": "string" } },
  "allOf": [{ "anyOf": [{ "required": ["phone"] }, { "required": ["email"] }] }],
  "if": { "required": ["address"] },
  "then": { "required": ["phone"] },
  "else": { "required": ["email"] },
  "additionalProperties": false
}`)

const server = new Server({ name: 'conformance tools', version: '1' }, { capabilities: { tools: {} } })
server.setRequestHandler('tools/list', () => ({
  tools: Object.keys(tools).map((name) => ({
    name,
    description: 'For the conformance suite.',
    inputSchema: name.startsWith('json_schema') ? RICH_SCHEMA : { type: 'object' },
  })),
}))
server.setRequestHandler('tools/call', ({ params }, { mcpReq }) => tools[params.name](mcpReq))
await server.connect(new StdioServerTransport())
