import type { Attachment, Db } from '../../contracts/index.ts'

const migrations = [
  `CREATE TABLE attachments (
    id TEXT PRIMARY KEY,
    chatId TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('draft', 'attached', 'released')),
    seq INTEGER,
    createdAt INTEGER NOT NULL,
    fileName TEXT NOT NULL,
    description TEXT NOT NULL -- JSON
  ) STRICT;

  CREATE INDEX attachments_by_chat ON attachments (chatId, seq);
  CREATE INDEX attachments_drafts ON attachments (createdAt) WHERE state = 'draft'`,
  "ALTER TABLE attachments ADD COLUMN source TEXT CHECK (source IN ('inline', 'path'))",
]

/** How an agent supplied a file: as content in its call, or as a path that the service read for it. */
export type AgentFileSource = 'inline' | 'path'

export interface StoredFile {
  chatId: string
  /** Only a released file is visible to the agent. */
  state: 'draft' | 'attached' | 'released'
  seq: number | null
  /** The name on disk. It takes only a sanitised extension from the original name. */
  fileName: string
  /** `null` for an upload, an import, and every file that release 0.1.0 stored. */
  source: AgentFileSource | null
  attachment: Attachment
}

type AttachmentRow = Omit<StoredFile, 'attachment'> & { description: string }
const parseRow = ({ description, ...row }: AttachmentRow): StoredFile => ({
  ...row,
  attachment: JSON.parse(description),
})

export type AttachmentStore = ReturnType<typeof openStore>

export function openStore(db: Db) {
  db.migrate('attachments', migrations)
  db.declareScopedTables('chatId', ['attachments'])
  db.declareScopeCleanup('attachments', {
    fileQuery: `SELECT '{uploads,thumbnails}/' || id AS pattern FROM attachments WHERE chatId = @scope
      UNION ALL SELECT 'chats/' || @scope || '/attachments'`,
  })
  const SELECT_FILES = 'SELECT chatId, state, seq, fileName, source, description FROM attachments'
  const insert = db.prepare(
    'REPLACE INTO attachments (id, chatId, state, seq, createdAt, fileName, source, description) VALUES (?, ?, ?, ?, ?, ?, ?, ?)',
  )
  const selectById = db.prepare<AttachmentRow>(`${SELECT_FILES} WHERE id = ?`)
  const selectReleased = db.prepare<AttachmentRow>(
    `${SELECT_FILES} WHERE chatId = ? AND seq IS NOT NULL ORDER BY seq DESC, rowid DESC LIMIT ? OFFSET ?`,
  )
  const selectIdsByChat = db.prepare<{ id: string }>('SELECT id FROM attachments WHERE chatId = ?')
  const selectExpiredDrafts = db.prepare<{ id: string }>(
    "SELECT id FROM attachments WHERE state = 'draft' AND createdAt <= ?",
  )
  const updateState = db.prepare('UPDATE attachments SET state = ?, seq = ? WHERE id = ?')
  const remove = db.prepare('DELETE FROM attachments WHERE id = ?')

  return {
    add({ chatId, state, seq, fileName, source, attachment }: StoredFile, createdAt: number): void {
      insert.run(attachment.id, chatId, state, seq, createdAt, fileName, source, JSON.stringify(attachment))
    },
    get(id: string): StoredFile | undefined {
      const row = selectById.get(id)
      return row && parseRow(row)
    },
    /** Returns the chat's released files, newest first. */
    listReleased: (chatId: string, limit = -1, offset = 0): StoredFile[] =>
      selectReleased.all(chatId, limit, offset).map(parseRow),
    listIds: (chatId: string): string[] => selectIdsByChat.all(chatId).map(({ id }) => id),
    listDraftIdsCreatedUntil: (time: number): string[] => selectExpiredDrafts.all(time).map(({ id }) => id),
    attach: (id: string): void => void updateState.run('attached', null, id),
    release: (id: string, seq: number): void => void updateState.run('released', seq, id),
    remove: (id: string): void => void remove.run(id),
  }
}
