import type { TProperties } from '../../../kernel/index.ts'
import type { AgentTool } from '../../contracts/index.ts'
import type { Tool } from './connection.ts'
import { wrapResult } from './results.ts'
import type { UpstreamServer } from './server.ts'

/** Excludes tools that are not in `entry.tools`, and those that only a server's own widget may call. */
export function listExposedTools({ entry, getTools }: UpstreamServer): Tool[] {
  return getTools().filter(({ name, _meta }) => {
    const visibility = (_meta?.ui as { visibility?: unknown } | undefined)?.visibility
    return (entry.tools?.includes(name) ?? true) && (!Array.isArray(visibility) || visibility.includes('model'))
  })
}

function convertInputSchema({ inputSchema }: Tool): Pick<AgentTool, 'input' | 'rawSchema'> {
  // `x-mcp-header` maps an argument to an HTTP header of the upstream request, so it must not reach the agent's client.
  const { properties = {}, ...rawSchema } = JSON.parse(
    JSON.stringify(inputSchema, (key, value) => (key === 'x-mcp-header' ? undefined : value)),
  )
  // Older clients reject the whole tool list if one property has a boolean schema.
  function toObjectSchema(schema: unknown): unknown {
    if (typeof schema !== 'boolean') return schema
    return schema ? {} : { not: {} }
  }
  const input = Object.fromEntries(Object.entries(properties).map(([key, schema]) => [key, toObjectSchema(schema)]))
  return { input: input as TProperties, rawSchema }
}

export function createBridgedTool(server: UpstreamServer, tool: Tool, name: string): AgentTool {
  // Missing annotations take the protocol's conservative defaults.
  const { title, readOnlyHint = false, destructiveHint = !readOnlyHint, ...hints } = tool.annotations ?? {}
  const { idempotentHint = false, openWorldHint = true } = hints
  return {
    name,
    title: tool.title ?? title ?? tool.name,
    description: tool.description ?? '',
    ...convertInputSchema(tool),
    annotations: { readOnlyHint, destructiveHint, idempotentHint, openWorldHint },
    run: async (args, call) => wrapResult(server.name, await server.callTool(tool, args, call)),
  }
}
