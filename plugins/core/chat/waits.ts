import type { ChatDependencies } from './dependencies.ts'

export interface Wait<Result> {
  outcome: Promise<Result | 'timeout' | 'cancelled'>
  cancel(): void
}

export interface Waits {
  /** Keeps a call open until `attempt`, which runs at each `notify`, returns a result. */
  begin<Result extends object>(
    chatId: string,
    signal: AbortSignal,
    timeoutMs: number,
    attempt: () => Result | undefined,
  ): Wait<Result>
  /** Runs the `attempt` of the chat's open wait in the current transaction, which saves an fsync. */
  notify(chatId: string): void
  /** Ends the chat's wait without consuming a message. That is always safe, so it does not wait for a commit. */
  cancel(chatId: string): void
  has(chatId: string): boolean
}

export function createWaits({ ctx, db, clock, feed }: Pick<ChatDependencies, 'ctx' | 'db' | 'clock' | 'feed'>): Waits {
  const openWaits = new Map<string, { poll(): void; cancel(): void }>()
  ctx.onStop(() => openWaits.forEach((wait) => wait.cancel()))

  function begin<Result extends object>(
    chatId: string,
    signal: AbortSignal,
    timeoutMs: number,
    attempt: () => Result | undefined,
  ): Wait<Result> {
    const { promise: outcome, resolve: settle } = Promise.withResolvers<Result | 'timeout' | 'cancelled'>()

    function endWait(result: Parameters<typeof settle>[0]): void {
      if (openWaits.get(chatId) === wait) openWaits.delete(chatId)
      cancelTimer()
      signal.removeEventListener('abort', cancel)
      settle(result)
      feed.markChatChanged(chatId)
    }

    function poll(): void {
      if (openWaits.get(chatId) !== wait) return
      try {
        const result = db.transaction(attempt)
        if (!result) return
        // Unregister the wait, so that `attempt` cannot run again. If the commit fails, the wait times out.
        openWaits.delete(chatId)
        db.afterCommit(() => endWait(result))
      } catch (err) {
        // Do not fail the owner's write, which shares this transaction. The agent's next call reports the error.
        ctx.log.error({ err }, 'failed to check an open wait for messages')
        cancel()
      }
    }

    const cancel = (): void => endWait('cancelled')
    const cancelTimer = clock.after(timeoutMs, () => endWait('timeout'))
    const wait = { poll, cancel }
    signal.addEventListener('abort', cancel)
    openWaits.set(chatId, wait)
    return { outcome, cancel }
  }

  return {
    begin,
    notify(chatId) {
      const wait = openWaits.get(chatId)
      if (wait) db.beforeCommit(wait.poll)
    },
    cancel: (chatId) => openWaits.get(chatId)?.cancel(),
    has: (chatId) => openWaits.has(chatId),
  }
}
