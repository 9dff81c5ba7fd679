import type { Db, PairingLink } from '../../contracts/index.ts'

// Each table has one row per chat, so a new secret invalidates the previous one. Secrets are stored only as digests.
export const migrations = [
  `CREATE TABLE pairing_tokens (
    chatId TEXT PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    isUsed INTEGER NOT NULL DEFAULT 0,
    liftsStop INTEGER NOT NULL DEFAULT 1
  ) STRICT;

  CREATE TABLE pairing_links (
    chatId TEXT PRIMARY KEY,
    link TEXT NOT NULL, -- JSON
    generation INTEGER NOT NULL,
    mayTakeOver INTEGER NOT NULL,
    digest BLOB UNIQUE,
    expiresAt INTEGER
  ) STRICT`,

  `-- Chats whose bound conversation has yet to call continue_task.
  CREATE TABLE pairing_pending_handoffs (chatId TEXT PRIMARY KEY) STRICT, WITHOUT ROWID`,
]

export interface LinkRow {
  chatId: string
  /** Stored as JSON. */
  link: PairingLink
  /** The chat's generation when the link was created or verified. */
  generation: number
  /** Whether the conversation that verifies the link may replace the chat's current conversation. */
  mayTakeOver: 0 | 1
  /** The digest of the outstanding verification reference. */
  digest: Buffer | null
  expiresAt: number | null
}

export type LinkStore = ReturnType<typeof openLinkStore>

export function openLinkStore(db: Db) {
  type SerializedLinkRow = Omit<LinkRow, 'link'> & { link: string }
  const selectByChatId = db.prepare<SerializedLinkRow>('SELECT * FROM pairing_links WHERE chatId = ?', {
    isCached: true,
  })
  const selectByDigest = db.prepare<SerializedLinkRow>('SELECT * FROM pairing_links WHERE digest = ?')
  const selectChatIds = db.prepare<{ chatId: string }>('SELECT chatId FROM pairing_links')
  const replaceLink = db.prepare(
    'REPLACE INTO pairing_links VALUES (:chatId, :link, :generation, :mayTakeOver, :digest, :expiresAt)',
  )
  const deleteLink = db.prepare('DELETE FROM pairing_links WHERE chatId = ?')
  const parseRow = (row: SerializedLinkRow | undefined): LinkRow | undefined =>
    row && { ...row, link: JSON.parse(row.link) }

  return {
    get: (chatId: string) => parseRow(selectByChatId.get(chatId)),
    findByDigest: (digest: Buffer) => parseRow(selectByDigest.get(digest)),
    listChatIds: (): string[] => selectChatIds.all().map(({ chatId }) => chatId),
    save: (row: LinkRow): void => void replaceLink.run({ ...row, link: JSON.stringify(row.link) }),
    remove: (chatId: string): void => void deleteLink.run(chatId),
  }
}
