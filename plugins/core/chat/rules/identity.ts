import { hash, randomBytes } from 'node:crypto'
import { StdioMeta, type IdentityResolver, type ToolCall } from '../../../contracts/index.ts'

export interface Identity {
  /** `bound`, `handle`, `StdioMeta.session` or the name of an `IdentityResolver`. */
  source: string
  /** A digest, so that the database contains no value with which to impersonate the conversation. */
  key: string
}

export const computeIdentityKey = (source: string, value: string): string =>
  hash('sha256', `${source}\0${value}`, 'base64url')

export function generateSecret(source: 'bound' | 'handle'): { secret: string; key: string } {
  const secret = randomBytes(16).toString('base64url')
  return { secret, key: computeIdentityKey(source, secret) }
}

function findFirstIdentity(candidates: (readonly [string, unknown])[]): Identity | undefined {
  for (const [source, value] of candidates) {
    if (typeof value === 'string' && value.trim()) return { source, key: computeIdentityKey(source, value.trim()) }
  }
  return undefined
}

export const findMetaIdentity = (
  resolvers: readonly IdentityResolver[],
  meta: ToolCall['meta'],
): Identity | undefined =>
  findFirstIdentity([
    ...resolvers.map((resolver) => [resolver.name, resolver.resolveIdentity(meta)?.conversationId] as const),
    [StdioMeta.session, meta[StdioMeta.session]],
  ])

/** Does not use the MCP session or the working directory, because several conversations can share either. */
export function findRequestIdentity(
  resolvers: readonly IdentityResolver[],
  { boundToken, handle, meta }: Pick<ToolCall, 'boundToken' | 'meta'> & { handle: unknown },
): Identity | undefined {
  return (
    findFirstIdentity([
      ['bound', boundToken],
      ['handle', handle],
    ]) ?? findMetaIdentity(resolvers, meta)
  )
}

export function findCallIdentity(
  resolvers: readonly IdentityResolver[],
  { tool, args, meta, boundToken }: ToolCall,
): Identity | undefined {
  // A tool's own `handle` argument means something else.
  const handle = 'handle' in tool.input ? undefined : args.handle
  return findRequestIdentity(resolvers, { boundToken, handle, meta })
}

export function detectAgentName(
  resolvers: readonly IdentityResolver[],
  { meta, client }: ToolCall,
): string | undefined {
  return resolvers.map((resolver) => resolver.resolveIdentity(meta)).find(Boolean)?.agent ?? client?.slice(0, 40)
}
