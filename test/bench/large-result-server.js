// An MCP server over stdio whose one tool returns `length` characters of log lines.
import { Server } from '@modelcontextprotocol/sdk/server/index.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js'

const LINE = '12:00:00 INFO request_id=1 path=/api/items status=200 took 3 ms\n'

const server = new Server({ name: 'large-result', version: '1' }, { capabilities: { tools: {} } })
server.setRequestHandler(ListToolsRequestSchema, () => ({
  tools: [{ name: 'read_log', inputSchema: { type: 'object' } }],
}))
server.setRequestHandler(CallToolRequestSchema, ({ params }) => ({
  content: [{ type: 'text', text: ''.padEnd(params.arguments.length, LINE) }],
}))
await server.connect(new StdioServerTransport())
