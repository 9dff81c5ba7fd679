// Tracks which chats are visible. A page holds a lease, which expires if the page is suspended or disconnected.
import type { Clock } from '../../contracts/index.ts'

export const RENEWAL_INTERVAL_MS = 5000
const LEASE_MS = 12_000

export interface ViewTracker {
  isInView: (chatId: string) => boolean
  renewLease(chatId: string, pageId: string): void
  releaseLease(chatId: string, pageId: string): void
  cancelTimers: () => void
}

/** `onViewEnd` runs when the last lease of a chat is released or expires. */
export function createViewTracker(clock: Clock, onViewEnd: () => void): ViewTracker {
  /** By chat and page: the function that cancels the lease's expiry timer. */
  const leases = new Map<string, Map<string, () => void>>()

  function releaseLease(chatId: string, pageId: string): void {
    const pages = leases.get(chatId)
    pages?.get(pageId)?.()
    pages?.delete(pageId)
    if (pages?.size !== 0) return
    leases.delete(chatId)
    onViewEnd()
  }

  return {
    isInView: (chatId) => leases.has(chatId),
    releaseLease,
    renewLease(chatId, pageId) {
      const pages = leases.getOrInsert(chatId, new Map())
      pages.get(pageId)?.()
      const cancelExpiry = clock.after(LEASE_MS, () => releaseLease(chatId, pageId))
      pages.set(pageId, cancelExpiry)
    },
    cancelTimers() {
      for (const pages of leases.values()) pages.forEach((cancelExpiry) => cancelExpiry())
    },
  }
}
