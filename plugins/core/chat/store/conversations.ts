import type { Db } from '../../../contracts/index.ts'

export interface Conversation {
  chatId: string
  /** A later conversation has taken the chat over. */
  isRetired: 0 | 1
}

export type ConversationStore = ReturnType<typeof createConversationStore>

export function createConversationStore(db: Db) {
  const selectByKey = db.prepare<Conversation>(`
    SELECT chatId, conversation.generation < chats.generation AS isRetired
    FROM chat_conversations conversation JOIN chats ON chats.id = chatId WHERE key = ?`)
  const selectCurrentByKeys = db.prepare<{ key: string; chatId: string }>(`
    SELECT key, chatId FROM chat_conversations JOIN chats USING (generation)
    WHERE chatId = id AND key IN (SELECT value FROM json_each(?))`)
  const upsertCurrent = db.prepare('REPLACE INTO chat_conversations SELECT ?, id, generation FROM chats WHERE id = ?')
  const upsertRetired = db.prepare('REPLACE INTO chat_conversations VALUES (?, ?, -1)')
  const updateKey = db.prepare('UPDATE OR REPLACE chat_conversations SET key = ? WHERE key = ?')
  const deleteByKey = db.prepare('DELETE FROM chat_conversations WHERE key = ?')
  const selectCurrent = db.prepare<object>(
    'SELECT 1 FROM chat_conversations JOIN chats USING (generation) WHERE chatId = id AND id = ?',
  )

  return {
    hasCurrent: (chatId: string): boolean => selectCurrent.get(chatId) !== undefined,
    find: (key: string): Conversation | undefined => selectByKey.get(key),
    findCurrentChatIds(keys: (string | undefined)[]): (string | undefined)[] {
      const chatIdsByKey = new Map(
        selectCurrentByKeys.all(JSON.stringify(keys)).map(({ key, chatId }) => [key, chatId]),
      )
      return keys.map((key) => key && chatIdsByKey.get(key))
    },
    attach: (key: string, chatId: string): void => void upsertCurrent.run(key, chatId),
    attachRetired: (key: string, chatId: string): void => void upsertRetired.run(key, chatId),
    detach: (key: string): void => void deleteByKey.run(key),
    rekey: (from: string, to: string): void => void updateKey.run(to, from),
  }
}
