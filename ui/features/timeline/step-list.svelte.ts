import type { TimelineChange, TimelineHeader } from '../../../plugins/contracts/index.ts'
import type { SnapshotSync } from '../../core/service/snapshot-sync.ts'
import { act } from '../../core/service/transport.svelte.ts'
import { syncRevisions } from './revision-sync.ts'

const PAGE_SIZE = 100

export interface StepRow {
  item: TimelineHeader
  /** The number of subagents above the item. */
  depth: number
}

/** Orders `items` so that a subagent's steps follow it. An item whose parent does not precede it is at depth 0. */
function nestItems(items: TimelineHeader[]): StepRow[] {
  const childrenById = new Map<string, TimelineHeader[]>()
  const rootItems: TimelineHeader[] = []
  for (const item of items) {
    const siblings = childrenById.get(item.parentId ?? '') ?? rootItems
    siblings.push(item)
    childrenById.set(item.id, [])
  }
  const listRows = (siblings: TimelineHeader[], depth: number): StepRow[] =>
    siblings.flatMap((item) => [{ item, depth }, ...listRows(childrenById.get(item.id)!, depth + 1)])
  return listRows(rootItems, 0)
}

/** The latest items of an open group. */
export class GroupItems {
  hasOlder = $state(false)
  error = $state<string>()
  /** The items that were running when the group was opened. Undefined until it has loaded. */
  initiallyRunningIds = $state.raw<string[]>()
  #items = $state.raw<TimelineHeader[]>([])
  readonly rows = $derived(nestItems(this.#items))
  readonly sync: SnapshotSync
  readonly #scope: { chatId: string; seq: number }
  #maxItemCount = 2 * PAGE_SIZE
  /** The changes received while an older page loads, which its response may not include. */
  #bufferedChanges?: TimelineChange[]

  constructor(chatId: string, seq: number) {
    this.#scope = { chatId, seq }
    this.sync = syncRevisions({
      event: 'timeline.changed',
      topic: `chat:${chatId}`,
      load: () => act('timeline.list', { chatId, seq, limit: PAGE_SIZE }),
      onSnapshot: ({ items, hasOlder }) => {
        this.#items = items
        this.hasOlder = hasOlder
        this.error = undefined
        this.initiallyRunningIds ??= items.filter(({ status }) => status === 'running').map(({ id }) => id)
      },
      onEvent: (change) => {
        this.#bufferedChanges?.push(change)
        this.#applyChange(change)
      },
      onError: ({ message }) => (this.error = message),
    })
  }

  async loadOlder(): Promise<void> {
    const before = this.#items[0]?.id
    const bufferedChanges: TimelineChange[] = []
    this.#bufferedChanges = bufferedChanges
    this.#maxItemCount += PAGE_SIZE
    try {
      const { items, hasOlder } = await act('timeline.list', { ...this.#scope, before, limit: PAGE_SIZE })
      if (this.#items[0]?.id !== before) return
      this.#items = [...items, ...this.#items]
      this.hasOlder = hasOlder
      for (const change of bufferedChanges) this.#applyChange(change)
    } finally {
      this.#bufferedChanges = undefined
    }
  }

  #applyChange({ items, removedIds }: TimelineChange): void {
    const firstPosition = this.hasOlder ? (this.#items[0]?.position ?? 0) : 0
    const changedItems = items.filter(({ seq, position }) => seq === this.#scope.seq && position >= firstPosition)
    if (changedItems.length + removedIds.length === 0) return
    const itemsById = new Map([...this.#items, ...changedItems].map((item) => [item.id, item]))
    for (const id of removedIds) itemsById.delete(id)
    this.hasOlder ||= itemsById.size > this.#maxItemCount
    this.#items = [...itemsById.values()].sort((a, b) => a.position - b.position).slice(-this.#maxItemCount)
  }
}
