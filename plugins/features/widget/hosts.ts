import type { PluginContext } from '../../../kernel/index.ts'
import { IdentityResolvers, StdioMeta, WidgetHosts, type ToolCaller } from '../../contracts/index.ts'
import { REQUEST_LIMITS_META_KEY } from '../../lib/request-limits.ts'

const APPS_EXTENSION_ID = 'io.modelcontextprotocol/ui'
/** The `_meta` keys that MCP defines, which identify no agent. */
const STANDARD_META_KEY = /^(io\.modelcontextprotocol\/.+|progressToken|traceparent|tracestate|baggage)$/
const IDENTITY_PLUGIN_SUFFIX = '-identity'

/** `registered`: a member of `WidgetHosts`. `apps`: any other client that declares MCP Apps. */
export type HostKind = 'apps' | 'registered'

export const declaresApps = ({ clientExtensions = [] }: ToolCaller): boolean =>
  clientExtensions.includes(APPS_EXTENSION_ID)

const isIdentityPluginMissing = ({ kernel }: PluginContext): boolean =>
  kernel.status().some(({ name, state }) => name.endsWith(IDENTITY_PLUGIN_SUFFIX) && state !== 'running')

function hasUnknownMetaKey(ctx: PluginContext, { meta }: ToolCaller): boolean {
  const isHostKey = (key: string): boolean =>
    ctx.all(WidgetHosts).some(({ metaKeyPrefix }) => key.startsWith(metaKeyPrefix))
  return Object.keys(meta).some(
    (key) => !STANDARD_META_KEY.test(key) && key !== REQUEST_LIMITS_META_KEY && !isHostKey(key),
  )
}

/** A coding agent can read its own session log and call its own MCP URL, so it is no host whatever it declares. */
export function isCodingAgent(ctx: PluginContext, caller: ToolCaller): boolean {
  const { boundToken, meta } = caller
  if (boundToken || Object.values(StdioMeta).some((key) => key in meta)) return true
  const resolvers = ctx.all(IdentityResolvers).filter((resolver) => resolver.resolveIdentity(meta))
  if (resolvers.some(({ name }) => !ctx.find(WidgetHosts, name))) return true
  // An unknown key may belong to the agent whose identity plugin is disabled or has failed.
  return hasUnknownMetaKey(ctx, caller) && isIdentityPluginMissing(ctx)
}

/**
 * A widget key reads the private queue and posts as the owner, and only a host keeps a result's `_meta` from its model.
 * Returns `undefined` unless the request has positive evidence of a host.
 */
export function identifyHost(ctx: PluginContext, caller: ToolCaller): HostKind | undefined {
  if (isCodingAgent(ctx, caller)) return undefined
  const isRegistered = ctx.all(WidgetHosts).some(({ name }) => {
    const conversationId = ctx.find(IdentityResolvers, name)?.resolveIdentity(caller.meta)?.conversationId
    return typeof conversationId === 'string' && conversationId !== ''
  })
  if (isRegistered) return 'registered'
  return declaresApps(caller) ? 'apps' : undefined
}
