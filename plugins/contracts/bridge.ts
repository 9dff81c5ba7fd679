import { service, Type, type Static } from '../../kernel/index.ts'
import { action } from './owner-actions.ts'

/** One process of a bridged server, or one connection to it. */
export const BridgeInstance = Type.Object({
  /** The project that this instance serves, if the server's `isPerProject` is true. */
  project: Type.Optional(Type.String()),
  state: Type.Enum(['starting', 'running', 'failed']),
  /** The error message shown to the owner. It is cleared when the instance is running again. */
  problem: Type.Optional(Type.String()),
  retryAt: Type.Optional(Type.Integer()),
})
export type BridgeInstance = Static<typeof BridgeInstance>

export const BridgedServer = Type.Object({
  name: Type.String(),
  isDisabled: Type.Boolean(),
  isPerProject: Type.Boolean(),
  /** The tool names as listed to agents. */
  tools: Type.Array(Type.String()),
  /** Empty while no project uses it. */
  instances: Type.Array(BridgeInstance),
})
export type BridgedServer = Static<typeof BridgedServer>

export const BridgeStatus = Type.Object({ servers: Type.Array(BridgedServer) })
export type BridgeStatus = Static<typeof BridgeStatus>

/** Serves the tools of other MCP servers. */
export interface Bridge {
  getStatus(): BridgeStatus
}

export const Bridge = service<Bridge>('bridge@2')

export const bridgeActions = {
  'bridge.status': action('Lists each server in `mcpServers` with its tools and status.', {}, BridgeStatus),
  'bridge.restart': action('Restarts a bridged server.', { name: Type.String() }, BridgeStatus),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof bridgeActions> {}
  interface KnownEvents {
    'bridge.changed': BridgeStatus
  }
}
