// Counts the consecutive turns in which the agent responded to a goal prompt but made no work call.
import type { Chat, Db } from '../../contracts/index.ts'

const MAX_IDLE_TURNS = 3

export const RUNAWAY_REASON = `The agent did no work in ${MAX_IDLE_TURNS} turns in a row.`

export interface RunawayGuard {
  recordIdleTurn(chatId: string): void
  isLimitReached(chatId: string): boolean
  resetCount(chatId: string): void
}

/** A count belongs to one generation of the chat, so the conversation that takes over starts at 0. */
export function createRunawayGuard(db: Db, chat: Chat): RunawayGuard {
  const selectCount = db.prepare<{ turnCount: number }>(
    'SELECT turnCount FROM goal_idle_turns WHERE chatId = ? AND generation = ?',
  )
  const replaceCount = db.prepare('REPLACE INTO goal_idle_turns VALUES (?, ?, ?)')
  const deleteCount = db.prepare('DELETE FROM goal_idle_turns WHERE chatId = ?')
  const getCount = (chatId: string, generation: number): number => selectCount.get(chatId, generation)?.turnCount ?? 0

  return {
    recordIdleTurn(chatId) {
      const { generation } = chat.summary(chatId)
      replaceCount.run(chatId, generation, getCount(chatId, generation) + 1)
    },
    isLimitReached: (chatId) => getCount(chatId, chat.summary(chatId).generation) >= MAX_IDLE_TURNS,
    resetCount: (chatId) => void deleteCount.run(chatId),
  }
}
