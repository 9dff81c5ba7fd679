// A 2026 request carries its client's capabilities. A 2025 client declares them only in `initialize`, but repeats the
// session id of that response on every request, so the id encodes them and the server stores nothing.
import { randomUUID } from 'node:crypto'
import { CLIENT_CAPABILITIES_META_KEY, isInitializeRequest, type ServerContext } from '@modelcontextprotocol/server'

export const SESSION_ID_HEADER = 'mcp-session-id'
/** With `EXTENSION_ID`, keeps the header below 4 KiB of visible ASCII. */
const MAX_EXTENSION_COUNT = 32
const EXTENSION_ID = /^[\w./-]{1,100}$/

const listExtensionIds = (capabilities: { extensions?: object } | undefined): string[] =>
  Object.keys(capabilities?.extensions ?? {})
    .filter((id) => EXTENSION_ID.test(id))
    .slice(0, MAX_EXTENSION_COUNT)

/** Returns `undefined` unless `body` is an `initialize` request that declares an extension. */
export function createSessionId(body: unknown): string | undefined {
  if ((body as { method?: unknown } | undefined)?.method !== 'initialize' || !isInitializeRequest(body))
    return undefined
  const extensionIds = listExtensionIds(body.params.capabilities)
  return extensionIds.length > 0 ? [randomUUID(), ...extensionIds].join('+') : undefined
}

export function getClientExtensions({ mcpReq, http }: ServerContext): string[] {
  const capabilities = (mcpReq.envelope as Record<string, object> | undefined)?.[CLIENT_CAPABILITIES_META_KEY]
  if (capabilities) return listExtensionIds(capabilities)
  return http?.req?.headers.get(SESSION_ID_HEADER)?.split('+').slice(1) ?? []
}
