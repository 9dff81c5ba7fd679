import { service, Type, type Static } from '../../kernel/index.ts'
import { action } from './owner-actions.ts'

export const TunnelStatus = Type.Object({
  /** `off` without `openaiTunnel`; `connecting` while the program runs but has no connection to OpenAI. */
  state: Type.Enum(['off', 'connecting', 'ready', 'failed']),
  tunnelId: Type.Optional(Type.String()),
  /** The error message shown to the owner. It is cleared when the tunnel is ready again. */
  problem: Type.Optional(Type.String()),
  retryAt: Type.Optional(Type.Integer()),
})
export type TunnelStatus = Static<typeof TunnelStatus>

/** Exposes the MCP endpoint to a remote agent. */
export interface Tunnel {
  status(): TunnelStatus
}

export const Tunnel = service<Tunnel>('tunnel@1')

export const tunnelActions = {
  'tunnel.status': action('Returns the status of the OpenAI tunnel.', {}, TunnelStatus),
  'tunnel.restart': action('Restarts the tunnel process.', {}, TunnelStatus),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof tunnelActions> {}
  interface KnownEvents {
    'tunnel.changed': TunnelStatus
  }
}
