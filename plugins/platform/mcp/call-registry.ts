import type { AgentTool, Clock } from '../../contracts/index.ts'

type RequestId = string | number

/** How long after a call has ended its cancellation may still arrive. */
const LATE_CANCELLATION_WINDOW_MS = 2000

export interface CallRegistry {
  begin(id: RequestId, tool: AgentTool, connectionSignal: AbortSignal): { signal: AbortSignal; end(): void }
  /**
   * A 2025 client sends its cancellation as a separate request, and `id` is not unique across clients.
   * Aborts every wait with that `id`, since waits are idempotent. Aborts another call only if `id` is unambiguous.
   */
  cancel(id: RequestId): void
  /** Aborts every running call, and every call that begins later. */
  drain(): void
  /** Aborts every running call. */
  abortAll(): void
}

/** Tracks running tool calls, so that they can be aborted. */
export function createCallRegistry(clock: Clock): CallRegistry {
  const runningCalls = new Set<{ id: RequestId; isWait: boolean; abort(): void }>()
  /** Oldest first. */
  const endTimesById = new Map<RequestId, number>()
  let isDraining = false

  function pruneEndTimes(): void {
    for (const [id, endedAt] of endTimesById) {
      if (clock.now() - endedAt < LATE_CANCELLATION_WINDOW_MS) return
      endTimesById.delete(id)
    }
  }

  function abortAll(): void {
    for (const call of runningCalls) call.abort()
  }

  return {
    abortAll,

    begin(id, tool, connectionSignal) {
      const controller = new AbortController()
      const call = { id, isWait: tool.kind === 'wait', abort: () => controller.abort() }
      if (isDraining || connectionSignal.aborted) call.abort()
      connectionSignal.addEventListener('abort', call.abort)
      runningCalls.add(call)
      return {
        signal: controller.signal,
        end() {
          connectionSignal.removeEventListener('abort', call.abort)
          runningCalls.delete(call)
          pruneEndTimes()
          endTimesById.delete(id)
          endTimesById.set(id, clock.now())
        },
      }
    },

    cancel(id) {
      pruneEndTimes()
      const candidates = [...runningCalls].filter((call) => call.id === id)
      const isUnambiguous = candidates.length === 1 && !endTimesById.has(id)
      for (const call of candidates) if (call.isWait || isUnambiguous) call.abort()
    },

    drain() {
      isDraining = true
      abortAll()
    },
  }
}
