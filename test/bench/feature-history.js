// The rows that features keep beside a chat's messages. Like those, they are written straight into the database.
import { randomUUID } from 'node:crypto'

const MESSAGES_PER_TURN = 10
const STEPS_PER_TURN = 5
const MESSAGES_PER_GOAL = 100
const MESSAGES_PER_APPROVAL = 50
/** The oldest item of the longest chat stays within the timeline's retention of 30 days. */
const TURN_INTERVAL_MS = 60_000

/** Returns functions that add rows for a chat whose goal has been completed once through the service. */
export function createFeatureWriter(sqlite, generateText) {
  const insertStep = sqlite.prepare(`
    INSERT INTO timeline_items (chatId, id, seq, position, kind, status, exitCode, startedAt, endedAt, title, output)
    VALUES (:chatId, :id, :seq, :position, 'command', 'completed', 0, :at, :at, 'npm test', :output)`)
  const insertApproval = sqlite.prepare(`
    INSERT INTO approvals (id, chatId, createdAt, decidedAt, response)
    VALUES (:id, :chatId, :at, :at, '{"decision":"allow"}')`)
  const incrementRevision = sqlite.prepare(
    'UPDATE goals SET revision = revision + 1 WHERE chatId = ? RETURNING revision',
  )
  const insertRevision = sqlite.prepare(`
    INSERT INTO goal_revisions (chatId, revision, at, author, status, note, markdown)
    VALUES (:chatId, :revision, :at, 'agent', 'completed', :text, :text)`)
  const copyReport = sqlite.prepare(`
    INSERT INTO goal_reports SELECT chatId, :revision, report FROM goal_reports WHERE chatId = :chatId LIMIT 1`)
  const insertProgress = sqlite.prepare(
    "INSERT INTO rollout_reports VALUES (:chatId, :number, :at, 'On', :text, 'More')",
  )
  const insertChatUsage = sqlite.prepare(
    `REPLACE INTO usage_chats VALUES (?, '{"inputTokens":900000,"outputTokens":9000,"costUsd":9}')`,
  )
  const insertUsageSum = sqlite.prepare('REPLACE INTO usage_sums VALUES (?, ?, ?, 900000, 9000, 9)')

  return {
    addChatRows(chatId, messageCount) {
      let position = 0
      for (let seq = MESSAGES_PER_TURN; seq <= messageCount; seq += MESSAGES_PER_TURN) {
        const at = Date.now() - ((messageCount - seq) / MESSAGES_PER_TURN) * TURN_INTERVAL_MS
        const text = generateText()
        for (let step = 0; step < STEPS_PER_TURN; step++)
          insertStep.run({ chatId, id: `step ${++position}`, seq: seq - 1, position, at, output: text })
        if (seq % MESSAGES_PER_APPROVAL === 0) insertApproval.run({ id: randomUUID(), chatId, at })
        if (seq % MESSAGES_PER_GOAL > 0) continue
        const { revision } = incrementRevision.get(chatId)
        insertRevision.run({ chatId, revision, at, text })
        copyReport.run({ chatId, revision })
        insertProgress.run({ chatId, number: seq / MESSAGES_PER_GOAL, at, text })
      }
      insertChatUsage.run(chatId)
    },
    /** `day` is empty for all time. */
    addUsage: (day, agent, project) => insertUsageSum.run(day, agent, project),
  }
}
