// Plugins derive their state from the same few rows, so one request would read each of them dozens of times.

export interface RowCache {
  /** Returns a function that calls `readRow` once for each key, until the next `clear` or microtask. */
  memoize<Row>(readRow: (key: unknown) => Row | undefined): (key: unknown) => Row | undefined
  /** Call it after each write and each rollback. */
  clear: () => void
}

export function createRowCache(): RowCache {
  let rowsByReader: Map<unknown, Map<unknown, unknown>> | undefined
  let isExpiryQueued = false
  const clear = (): void => void (rowsByReader = undefined)

  // Bounds the memory, and the time for which another connection's commit goes unseen.
  function expire(): void {
    isExpiryQueued = false
    clear()
  }

  return {
    clear,
    memoize<Row>(readRow: (key: unknown) => Row | undefined) {
      return (key) => {
        if (!isExpiryQueued) queueMicrotask(expire)
        isExpiryQueued = true
        const rows = (rowsByReader ??= new Map()).getOrInsertComputed(readRow, () => new Map())
        const row = rows.getOrInsertComputed(key, readRow) as Row | undefined
        // A copy, since a caller may modify its row.
        return row && { ...row }
      }
    },
  }
}
