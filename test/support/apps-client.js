/** The options of an MCP client that declares the MCP Apps extension. */
export const WIDGET_HOST = {
  capabilities: { extensions: { 'io.modelcontextprotocol/ui': { mimeTypes: ['text/html;profile=mcp-app'] } } },
}
