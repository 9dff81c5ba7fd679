import type { Attachment, Db, Message, Receipt } from '../../../contracts/index.ts'
import { fromJson, toJson } from './json.ts'

/** A page ends early at this size, so that a run of huge messages cannot exhaust memory. */
const MAX_PAGE_CHARACTERS = 4_000_000

/** Stored in `replyToSeq` for a message that is not an answer. */
const NOT_AN_ANSWER = -1

const decodeReplyToSeq = (column: number | null): Message['replyToSeq'] =>
  column === NOT_AN_ANSWER ? null : (column ?? undefined)

interface MessageRow extends Pick<Message, 'id' | 'seq' | 'role' | 'text' | 'at'> {
  options: string | null
  label: string | null
  kind: string | null
  data: string | null
  calls: number | null
  attachments: string | null
  replyToSeq: number | null
  receipt: Receipt | null
}

const SELECT_MESSAGES = `
  SELECT id, m.seq, role, text, at, options, label, kind, data, calls, attachments, replyToSeq,
    CASE
      WHEN role != 'user' THEN NULL
      WHEN coalesce(inbox.state, lapsed.state) = 'saved' THEN 'saved'
      WHEN coalesce(inbox.seq, lapsed.seq) IS NULL THEN 'acknowledged'
      ELSE 'delivered'
    END AS receipt
  FROM chat_messages m
  LEFT JOIN chat_inbox inbox USING (chatId, seq)
  LEFT JOIN chat_lapsed lapsed USING (chatId, seq)
  WHERE m.chatId = (SELECT id FROM chats WHERE id = ?) -- excludes the unpurged messages of a deleted chat
    AND m.seq > ? AND m.seq < ?`

function readPage(rows: Iterable<MessageRow>): Message[] {
  const messages: Message[] = []
  let characterCount = 0
  for (const { id, seq, role, text, at, options, label, kind, data, calls, attachments, replyToSeq, receipt } of rows) {
    const optionalFields = {
      receipt: receipt ?? undefined,
      label: label ?? undefined,
      kind: kind ?? undefined,
      data: fromJson(data),
      calls: calls ?? undefined,
      replyToSeq: decodeReplyToSeq(replyToSeq),
      options: fromJson<string[]>(options),
      attachments: fromJson<Attachment[]>(attachments),
    }
    messages.push({ id, seq, role, text, at, ...optionalFields })
    characterCount += text.length + (data?.length ?? 0)
    if (characterCount > MAX_PAGE_CHARACTERS) break
  }
  return messages
}

export type MessageStore = ReturnType<typeof createMessageStore>

export function createMessageStore(db: Db) {
  const insertMessage = db.prepare(
    'INSERT INTO chat_messages (chatId, seq, id, role, at, options, label, kind, data, calls, attachments, replyToSeq, text) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)',
  )
  const selectOwnerText = db.prepare<{ text: string }>(
    "SELECT text FROM chat_messages WHERE chatId = ? AND seq = ? AND role = 'user'",
  )
  const selectAttachments = db.prepare<{ attachments: string | null }>(
    'SELECT attachments FROM chat_messages WHERE chatId = ? AND seq = ?',
  )
  const selectReplyToSeq = db.prepare<Pick<MessageRow, 'replyToSeq'>>(
    'SELECT replyToSeq FROM chat_messages WHERE chatId = ? AND seq = ?',
  )
  const selectOldestFirst = db.prepare<MessageRow>(`${SELECT_MESSAGES} ORDER BY m.seq`)
  const selectNewestFirst = db.prepare<MessageRow>(`${SELECT_MESSAGES} ORDER BY m.seq DESC`)
  const selectLatestByRole = db.prepare<MessageRow>(`${SELECT_MESSAGES} AND role = ? ORDER BY m.seq DESC LIMIT ?`)

  return {
    add(chatId: string, message: Message): void {
      const { seq, id, role, at, options, label = null, kind = null, data, calls = null, attachments, text } = message
      const replyColumn = message.replyToSeq === null ? NOT_AN_ANSWER : (message.replyToSeq ?? null)
      insertMessage.run(
        chatId,
        seq,
        id,
        role,
        at,
        toJson(options),
        label,
        kind,
        toJson(data),
        calls,
        toJson(attachments),
        replyColumn,
        text,
      )
    },
    getReplyToSeq: (chatId: string, seq: number): Message['replyToSeq'] =>
      decodeReplyToSeq(selectReplyToSeq.get(chatId, seq)?.replyToSeq ?? null),
    getOwnerText: (chatId: string, seq: number): string | undefined => selectOwnerText.get(chatId, seq)?.text,
    getAttachments: (chatId: string, seq: number): Attachment[] | undefined =>
      fromJson(selectAttachments.get(chatId, seq)?.attachments),

    getPage(chatId: string, before: number, limit: number): { messages: Message[]; hasMore: boolean } {
      const messages = readPage(selectNewestFirst.iterate(chatId, before - limit - 1, before)).reverse()
      return { messages, hasMore: (messages[0]?.seq ?? 1) > 1 }
    },
    listAfter: (chatId: string, seq: number, limit: number): Message[] =>
      readPage(selectOldestFirst.iterate(chatId, seq, seq + limit + 1)),
    /** Returns the messages of `role` within the exclusive `seqRange`, newest first. */
    listLatest(
      chatId: string,
      role: Message['role'],
      seqRange: [after: number, before: number],
      limit: number,
    ): Message[] {
      return readPage(selectLatestByRole.iterate(chatId, ...seqRange, role, limit))
    },
  }
}
