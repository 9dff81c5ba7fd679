import type { Chat, Db, Goals } from '../../contracts/index.ts'

const HAS_IDLE_TURNS = "course ->> 'idleTurns' > 0"

/**
 * Moves the `idleTurns` count of a stored `SchedulerState` to goals. A SQL migration cannot, because it may not write
 * another plugin's tables.
 */
export function transferIdleTurnCounts(db: Db, chat: Chat, goals: Goals | undefined): void {
  const rows = db
    .prepare<{ chatId: string; turnCount: number }>(
      `SELECT chatId, course ->> 'idleTurns' AS turnCount FROM automation_courses WHERE ${HAS_IDLE_TURNS}`,
    )
    .all()
  if (rows.length === 0) return
  // A chat that was deleted while this plugin was disabled leaves an orphaned row.
  const chatIds = new Set(chat.listIds())
  db.transaction(() => {
    for (const { chatId, turnCount } of rows.filter((row) => chatIds.has(row.chatId))) {
      for (let turn = 0; turn < turnCount; turn++) goals?.recordIdleTurn(chatId)
    }
    db.prepare(
      `UPDATE automation_courses SET course = json_remove(course, '$.idleTurns') WHERE ${HAS_IDLE_TURNS}`,
    ).run()
  })
}
