// An MCP server for Codex to call. Run as a program, it serves stdio.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'

const FORM = {
  type: 'object',
  properties: { size: { type: 'string', title: 'Size', enum: ['S', 'L'] }, count: { type: 'integer', title: 'Count' } },
}

const buildResult = (value) => ({ content: [{ type: 'text', text: JSON.stringify(value) }] })

export function createMcpServer() {
  const mcpServer = new McpServer({ name: 'test', version: '1' })
  mcpServer.registerTool('get_variables', {}, () =>
    buildResult({ url: process.env.BACKCHANNEL_MCP_URL, ownerValue: process.env.OWNER_VALUE }),
  )
  mcpServer.registerTool('order', {}, async () =>
    buildResult(await mcpServer.server.elicitInput({ message: 'Which one?', requestedSchema: FORM })),
  )
  return mcpServer
}

if (import.meta.main) await createMcpServer().connect(new StdioServerTransport())
