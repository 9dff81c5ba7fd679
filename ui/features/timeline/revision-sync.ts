import type { KnownEvents } from '../../../plugins/contracts/index.ts'
import { syncSnapshot, type SnapshotSync } from '../../core/service/snapshot-sync.ts'

type RevisionEvent = 'timeline.changed' | 'timeline.contentChanged'

/** As `syncSnapshot`, but skips the events that the snapshot includes, because an append is not idempotent. */
export function syncRevisions<Type extends RevisionEvent, Snapshot extends { revision: number }>(
  options: Parameters<typeof syncSnapshot<Type, Snapshot>>[0],
): SnapshotSync {
  let snapshotRevision = 0
  return syncSnapshot<Type, Snapshot>({
    ...options,
    onSnapshot(snapshot) {
      snapshotRevision = snapshot.revision
      options.onSnapshot(snapshot)
    },
    onEvent(data: KnownEvents[Type]) {
      if (data.revision > snapshotRevision) options.onEvent(data)
    },
  })
}
