import { collection } from '../../kernel/index.ts'

/** An extension of the MCP protocol, served from revision 2026-07-28 and not on chat-bound URLs. */
export interface McpExtension {
  /** It serves the methods `<namespace>/…`, and takes no part in any other request. */
  namespace: string
  /** Advertised in `server/discover`. */
  capabilities: Record<string, object>
  /** Resolves with a `ServerExtension` of `@modelcontextprotocol/server`. Called for each request in `namespace`. */
  load(): Promise<object>
}

export const McpExtensions = collection<McpExtension>('mcp.protocol-extensions@1', 'namespace')
