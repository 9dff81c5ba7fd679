import type { ToolCall } from '../../contracts/index.ts'
import { getRequestLimits } from '../../lib/request-limits.ts'

/** Reserved for the rest of the JSON-RPC response. */
const ENVELOPE_BYTES = 64 * 1024

/** Returns the length of the base64 data that fits in one response on the connection of `call`. */
export function getMaxBase64Length({ meta }: ToolCall): number {
  const { maxResponseBytes = Infinity } = getRequestLimits(meta)
  return maxResponseBytes - ENVELOPE_BYTES
}
