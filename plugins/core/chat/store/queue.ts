import type { Db, QueuedMessage, QueuePreview } from '../../../contracts/index.ts'
import { getSummaryText, buildPreview } from '../rules/text.ts'
import { fromJson, toJson } from './json.ts'

const PREVIEW_CHARACTERS = 200

export type QueueStore = ReturnType<typeof createQueueStore>

export function createQueueStore(db: Db) {
  const insertMessage = db.prepare(`
    INSERT INTO chat_queue (chatId, id, revision, preview, attachments, kind, position)
    SELECT :chatId, :id, :revision, :preview, :attachments, :kind, coalesce(max(position), 0) + 1 FROM chat_queue WHERE chatId = +:chatId`)
  const insertContent = db.prepare('INSERT INTO chat_queue_contents (chatId, id, text, data) VALUES (?, ?, ?, ?)')
  const selectCount = db.prepare<{ count: number }>('SELECT count(*) AS count FROM chat_queue WHERE chatId = ?')
  const selectById = db.prepare<
    Pick<QueuedMessage, 'id' | 'text' | 'revision'> & Record<'attachments' | 'kind' | 'data', string | null>
  >(
    'SELECT id, text, revision, attachments, kind, data FROM chat_queue JOIN chat_queue_contents USING (chatId, id) WHERE chatId = ? AND id = ?',
  )
  const selectFirst = db.prepare<{ id: string; kind: string | null }>(
    'SELECT id, kind FROM chat_queue WHERE chatId = ? ORDER BY position LIMIT 1',
  )
  const selectPreviews = db.prepare<Omit<QueuePreview, 'kind'> & { kind: string | null }>(
    'SELECT id, kind, preview, revision, coalesce(json_array_length(attachments), 0) AS fileCount FROM chat_queue WHERE chatId = ? ORDER BY position',
  )
  const updatePreview = db.prepare(
    'UPDATE chat_queue SET preview = ?, revision = revision + 1 WHERE chatId = ? AND id = ?',
  )
  const updateContent = db.prepare('UPDATE chat_queue_contents SET text = ?, data = ? WHERE chatId = ? AND id = ?')
  const updatePosition = db.prepare(
    'UPDATE chat_queue SET position = :position WHERE chatId = :chatId AND id = :id AND position != :position',
  )
  const deleteById = db.prepare('DELETE FROM chat_queue WHERE chatId = ? AND id = ?')
  const insertTrashed = db.prepare('INSERT INTO chat_trash VALUES (?, ?)')
  const deleteTrashed = db.prepare('DELETE FROM chat_trash WHERE chatId = ? AND id = ?')
  const selectTrashed = db.prepare<object>('SELECT 1 FROM chat_trash WHERE chatId = ? AND id = ?')

  return {
    add(chatId: string, { id, text, attachments, kind, data }: Omit<QueuedMessage, 'revision'>, revision = 1): void {
      insertMessage.run({
        revision,
        chatId,
        id,
        attachments: toJson(attachments),
        kind: kind ?? null,
        preview: buildPreview(getSummaryText(text, attachments), PREVIEW_CHARACTERS),
      })
      insertContent.run(chatId, id, text, toJson(data))
    },
    count: (chatId: string): number => selectCount.get(chatId)!.count,
    get(chatId: string, id: string): QueuedMessage | undefined {
      const row = selectById.get(chatId, id)
      return (
        row && { ...row, attachments: fromJson(row.attachments), kind: row.kind ?? undefined, data: fromJson(row.data) }
      )
    },
    getFirst: (chatId: string) => selectFirst.get(chatId),
    listPreviews: (chatId: string): QueuePreview[] =>
      selectPreviews.all(chatId).map(({ kind, ...preview }) => (kind ? { ...preview, kind } : preview)),
    edit(chatId: string, { id, text, attachments, data }: QueuedMessage): void {
      updatePreview.run(buildPreview(getSummaryText(text, attachments), PREVIEW_CHARACTERS), chatId, id)
      updateContent.run(text, toJson(data), chatId, id)
    },
    reorder: (chatId: string, ids: string[]): void =>
      ids.forEach((id, position) => updatePosition.run({ chatId, id, position })),
    remove: (chatId: string, id: string): void => void deleteById.run(chatId, id),
    trash(chatId: string, id: string): void {
      deleteById.run(chatId, id)
      insertTrashed.run(chatId, id)
    },
    untrash: (chatId: string, id: string): void => void deleteTrashed.run(chatId, id),
    isTrashed: (chatId: string, id: string): boolean => selectTrashed.get(chatId, id) !== undefined,
  }
}
