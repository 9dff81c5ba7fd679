import { collection } from '../../kernel/index.ts'

/**
 * `POST /<name>` on the agent listener, for a program that acts for an agent outside MCP. The token is checked first.
 */
export interface AgentRoute {
  name: string
  /**
   * `boundToken` is the same as `ToolCall.boundToken`. `signal` aborts when the connection closes, or the response has
   * been sent. The return value is sent as JSON.
   */
  handle(body: unknown, boundToken: string | undefined, signal: AbortSignal): Promise<object>
}

export const AgentRoutes = collection<AgentRoute>('mcp.routes@1', 'name')
