// Generated history. It is written straight into the database, since a million synced calls would take an hour.
import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { createFeatureWriter } from './feature-history.js'
import { createDataDirectory, startService } from './harness.js'

export const COMMON_WORD = 'tests'
export const RARE_WORD = 'quetzal'
const DAY_MS = 24 * 3600_000

let randomState = 1
const nextRandom = () => (randomState = (randomState * 48_271) % 2_147_483_647) / 2_147_483_647
const SYLLABLES = 'ra to mi ne con sul va der pi lo ste qua bri fen ax'.split(' ')
const WORDS = Array.from({ length: 30_000 }, () =>
  Array.from(
    { length: 1 + Math.floor(nextRandom() * 4) },
    () => SYLLABLES[Math.floor(nextRandom() * SYLLABLES.length)],
  ).join(''),
)
// A few words are very common and most are rare, as in real text.
const pickWord = () => WORDS[Math.floor(WORDS.length ** nextRandom()) - 1]
const generateSentence = (length) => Array.from({ length }, pickWord).join(' ')

export function generateMessageText() {
  const kind = nextRandom()
  const prose = `${generateSentence(5 + Math.floor(nextRandom() * 40))} ${kind < 0.9 ? COMMON_WORD : ''} ${generateSentence(6)}.`
  if (kind < 0.1)
    return `${prose}\n\n\`\`\`ts\nconst ${pickWord()} = await ${pickWord()}(${pickWord()}, 42)\nreturn '${pickWord()}'\n\`\`\``
  if (kind < 0.2)
    return `## ${generateSentence(3)}\n\n- **${pickWord()}** ${prose}\n- \`${pickWord()}\` ${generateSentence(8)}`
  return kind < 0.25 ? `请修复${pickWord()}连接问题 ${prose}` : prose
}

/** Opens the chat of `conversation`, and returns its id. */
export async function completeGoal(service, conversation) {
  const { chatId } = await service.call(conversation, 'chat_open', { title: generateSentence(4) })
  await service.act('goal.set', { chatId, markdown: generateMessageText() })
  const { revision } = await service.act('goal.run', { chatId })
  await service.call(conversation, 'goal_finish', { expectedRevision: revision, status: 'completed' })
  return chatId
}

/** A tenth of the messages are in the chat of conversation `c0`, and a tenth of the chats are unread. Returns the home and the chats' ids. */
export async function generateDataDirectory(chats, messages, config, env) {
  const home = createDataDirectory(config)
  const service = await startService(home, env)
  const ids = []
  for (let n = 0; n < chats; n++) ids.push(await completeGoal(service, `c${n}`))
  await service.stop()

  const sqlite = new Sqlite(join(home, 'backchannel.db'))
  const insertMessage = sqlite.prepare(
    'INSERT INTO chat_messages (chatId, seq, id, role, at, text) VALUES (?, ?, ?, ?, ?, ?)',
  )
  const updateChat = sqlite.prepare(
    `UPDATE chats SET lastSeq = :n, lastIncomingSeq = :n, ownerReadSeq = :read, preview = :preview, project = :project WHERE id = :id`,
  )
  const insertStatistics = sqlite.prepare('REPLACE INTO statistics_sums VALUES (?, ?, ?, 9, 9000000, 900000, 900, 1)')
  const selectLastSeq = sqlite.prepare('SELECT lastSeq FROM chats WHERE id = ?').pluck()
  const features = createFeatureWriter(sqlite, generateMessageText)
  sqlite.transaction(() => {
    for (const [index, id] of ids.entries()) {
      const n = Math.round(index === 0 ? messages / 10 : (messages * 0.9) / (chats - 1))
      const firstSeq = selectLastSeq.get(id) + 1
      for (let seq = firstSeq; seq <= n; seq++) {
        const text = seq === firstSeq && index < 5 ? `The ${RARE_WORD}.` : generateMessageText()
        insertMessage.run(id, seq, randomUUID(), seq % 10 ? 'agent' : 'user', Date.now() - (n - seq) * 60_000, text)
      }
      updateChat.run({
        id,
        n,
        read: index % 10 ? n : n - 1,
        preview: generateSentence(16),
        project: `project ${index % 20}`,
      })
      features.addChatRows(id, n)
      // Each chat has been at work on twenty days of two years.
      for (let day = 0; day < 20; day++) {
        const date = new Date(Date.now() - Math.floor(1 + nextRandom() * 730) * DAY_MS).toISOString().slice(0, 10)
        insertStatistics.run('day', date, date)
        for (const when of [date, '']) {
          insertStatistics.run('project', when, `project ${index % 20}`)
          insertStatistics.run('agent', when, `agent ${index % 3}`)
          features.addUsage(when, `agent ${index % 3}`, `project ${index % 20}`)
        }
      }
    }
  })()
  sqlite.close()
  return { home, ids }
}
