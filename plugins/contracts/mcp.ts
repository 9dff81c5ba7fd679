import { collection, event, query, service, Type } from '../../kernel/index.ts'
import { action } from './owner-actions.ts'

export interface AgentResource {
  /** The URI of a listed resource, or the URI prefix of unlisted resources. */
  uri: string
  listing?: { name: string; mimeType: string }
  /** `undefined` if there is no such resource. */
  read(
    uri: string,
  ): Promise<
    ({ mimeType: string; _meta?: Record<string, unknown> } & ({ text: string } | { blob: string })) | undefined
  >
}

export const AgentResources = collection<AgentResource>('mcp.resources@1', 'uri')
/** Paragraphs of the server instructions, in plugin start order. Clients may truncate them at 4,096 characters. */
export const AgentInstructions = collection<string>('mcp.instructions@1')

/** Return `true` if `token` authenticates like the agent token and binds its calls to one chat. */
export const IsBoundToken = query<{ token: string }, true>('mcp.is-bound-token@1')

/** Return `true` if the bound `token` belongs to a live session. Such a caller gets no `AgentInstructions`. */
export const IsLiveSession = query<{ token: string }, true>('mcp.is-live-session@1')

/** An MCP request has arrived with the bound `token`. */
export const BoundTokenUsed = event<{ token: string }>('mcp.bound-token-used@1')

/** `Mcp.tokenId` has changed while the service runs. */
export const AgentTokenRotated = event<void>('mcp.agent-token-rotated@1')

export interface Mcp {
  readonly url: string
  /**
   * Identifies the current agent token without revealing it. A secret that is tied to it expires when the token is
   * rotated.
   */
  readonly tokenId?: string
}

export const Mcp = service<Mcp>('mcp@1')

export const mcpActions = {
  'agent.rotateToken': action('Replaces the agent token. Every agent must be set up again.', {}, Type.Object({})),
  'agent.connection': action(
    'Returns the MCP URL and the agent token.',
    {},
    Type.Object({ url: Type.String(), token: Type.String() }),
  ),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof mcpActions> {}
}
