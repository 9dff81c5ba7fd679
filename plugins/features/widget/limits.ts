// Keeps widgets within the limits of OpenAI's tunnel, which they share with the agents.
import type { Clock } from '../../contracts/index.ts'

/** A refresh costs up to three requests (wait, `chat.view`, `chat.markRead`): at most 180 of the tunnel's 600 a minute. */
const REFRESH_INTERVAL_MS = 1000
const MAX_BURST_REFRESHES = 10
/** The tunnel's limit is 10 MiB. */
const MAX_MESSAGE_PAGE_BYTES = 8 * 1024 * 1024

/** Returns a function that reserves the next refresh of any widget, and returns the delay in ms until it is due. */
export function createRefreshLimiter(clock: Clock, maxDelayMs: number): () => number {
  let lastDueAt = -Infinity
  return function reserveRefresh() {
    const now = clock.now()
    const earliestDueAt = now - (MAX_BURST_REFRESHES - 1) * REFRESH_INTERVAL_MS
    lastDueAt = Math.min(Math.max(lastDueAt + REFRESH_INTERVAL_MS, earliestDueAt), now + maxDelayMs)
    return Math.max(0, lastDueAt - now)
  }
}

/** Drops the oldest of an output's `messages` beyond `MAX_MESSAGE_PAGE_BYTES`. The widget loads them as the next page. */
export function limitMessagePage(output: unknown): unknown {
  const { messages } = (output ?? {}) as { messages?: unknown }
  if (!Array.isArray(messages)) return output
  let byteCount = 0
  const lastDroppedIndex = messages.findLastIndex((message) => {
    byteCount += Buffer.byteLength(JSON.stringify(message))
    return byteCount > MAX_MESSAGE_PAGE_BYTES
  })
  return { ...(output as object), messages: messages.slice(Math.min(lastDroppedIndex + 1, messages.length - 1)) }
}
