// The SQL that compacts the index and removes chats from it.
import type { Db } from '../../contracts/index.ts'
import { MAX_PART_COUNT } from './store.ts'

/** Exceeds the merge work that one indexing step creates, so that no backlog of merges accumulates. */
const MERGE_PAGE_COUNT = 24
const REMOVAL_BATCH_SIZE = 200
const ERASURE_KEY = 'search'

export type IndexMaintenance = ReturnType<typeof createIndexMaintenance>

export function createIndexMaintenance(db: Db) {
  const selectNextChatId = db.prepare<{ chatId: string }>(
    'SELECT chatId FROM search_entries WHERE chatId > ? ORDER BY 1 LIMIT 1',
  )
  const deleteEntries = db.prepare<{ id: number }>('DELETE FROM search_entries WHERE chatId = ? RETURNING id LIMIT ?')
  const deleteText = db.prepare('DELETE FROM search_index WHERE rowid = ?')
  const deleteParts = db.prepare(
    `DELETE FROM search_parts WHERE rowid >= @id * ${MAX_PART_COUNT} AND rowid < (@id + 1) * ${MAX_PART_COUNT}`,
  )
  const prepareMerges = (pageCount: number) =>
    ['search_index', 'search_parts'].map((table) =>
      db.prepare(`INSERT INTO ${table} (${table}, rank) VALUES ('merge', ${pageCount})`),
    )
  const merges = prepareMerges(MERGE_PAGE_COUNT)
  // A negative page count begins a merge of all segments, which positive ones then continue.
  const fullMerges = prepareMerges(-MERGE_PAGE_COUNT)
  const selectEntry = db.prepare<object>('SELECT 1 FROM search_entries WHERE chatId = ?')
  const selectCompaction = db.prepare<object>('SELECT 1 FROM search_compaction')
  const insertCompaction = db.prepare('INSERT OR IGNORE INTO search_compaction VALUES (1)')
  const deleteCompaction = db.prepare('DELETE FROM search_compaction')
  const selectTotalChanges = db.prepare<{ count: number }>('SELECT total_changes() AS count')

  function requestCompaction(): void {
    insertCompaction.run()
    db.beginErasure(ERASURE_KEY)
  }

  return {
    hasEntries: (chatId: string): boolean => selectEntry.get(chatId) !== undefined,

    // Removing an entry only writes a tombstone. Its words stay in the index until their segment is merged.
    requestCompaction,
    isCompactionDue: (): boolean => selectCompaction.get() !== undefined,
    startCompaction(): void {
      for (const merge of fullMerges) merge.run()
    },
    finishCompaction(): void {
      deleteCompaction.run()
      db.eraseDeleted(ERASURE_KEY)
    },

    /** Returns false if there was nothing to merge. */
    runMergeStep(): boolean {
      const initialChangeCount = selectTotalChanges.get()!.count
      for (const merge of merges) merge.run()
      return selectTotalChanges.get()!.count - initialChangeCount > merges.length
    },

    *iterateChatIds(): Generator<string> {
      for (let row = selectNextChatId.get(''); row; row = selectNextChatId.get(row.chatId)) yield row.chatId
    },

    /** Returns false if the chat had no entries left. */
    removeEntryBatch(chatId: string): boolean {
      const entries = deleteEntries.all(chatId, REMOVAL_BATCH_SIZE)
      for (const { id } of entries) if (deleteText.run(id).changes === 0) deleteParts.run({ id: BigInt(id) })
      if (entries.length > 0) requestCompaction()
      return entries.length > 0
    },
  }
}
