import type { ActionInput, KnownActions } from '../../../plugins/contracts/index.ts'
import { session } from './session.svelte.ts'

/** Sends an action with a request that outlives the page, for `pagehide` and `visibilitychange`. The result is ignored. */
export function sendKeepaliveAction<Name extends keyof KnownActions>(name: Name, input: ActionInput<Name>): void {
  if (!session.token) return
  const headers = { authorization: `Bearer ${encodeURIComponent(session.token)}`, 'content-type': 'application/json' }
  fetch(`/api/${name}`, { method: 'POST', headers, body: JSON.stringify(input), keepalive: true }).catch(() => {})
}
