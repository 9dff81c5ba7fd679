import type { KnownEvents } from '../../../plugins/contracts/index.ts'
import type { ActionError } from './client.ts'
import { onEvent } from './event-bus.ts'

interface SyncOptions<Type extends keyof KnownEvents, Snapshot> {
  event: Type
  topic?: string
  load(): Promise<Snapshot>
  onSnapshot(snapshot: Snapshot): void
  onEvent(data: KnownEvents[Type]): void
  onError?(error: ActionError): void
}

export interface SnapshotSync {
  /** Resolves after the first load attempt, whether or not it succeeded. */
  loaded: Promise<void>
  reload(): Promise<void>
  stop(): void
}

/** Loads a snapshot and keeps it current. Events received during a load are buffered and applied after the snapshot. */
export function syncSnapshot<Type extends keyof KnownEvents, Snapshot>(
  options: SyncOptions<Type, Snapshot>,
): SnapshotSync {
  /** The buffer of the latest load, until that load succeeds. */
  let activeBuffer: KnownEvents[Type][] | undefined
  let hasFailed = false

  async function loadSnapshot(): Promise<void> {
    const buffer: KnownEvents[Type][] = []
    activeBuffer = buffer
    hasFailed = false
    try {
      const snapshot = await options.load()
      if (activeBuffer !== buffer) return
      activeBuffer = undefined
      options.onSnapshot(snapshot)
      for (const data of buffer) options.onEvent(data)
    } catch (error) {
      if (activeBuffer !== buffer) return
      hasFailed = true
      options.onError?.(error as ActionError)
    }
  }

  const subscriptions = [
    onEvent(
      options.event,
      (data) => {
        if (!activeBuffer) options.onEvent(data)
        else if (!hasFailed) activeBuffer.push(data)
      },
      { topic: options.topic },
    ),
    onEvent('reset', () => void loadSnapshot()),
    onEvent('connected', () => {
      if (hasFailed) void loadSnapshot()
    }),
  ]
  return {
    loaded: loadSnapshot(),
    reload: loadSnapshot,
    stop() {
      activeBuffer = undefined
      for (const unsubscribe of subscriptions) unsubscribe()
    },
  }
}
