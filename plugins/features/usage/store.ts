import type { AgentLimit, ChatUsage, Db, UsageTotals } from '../../contracts/index.ts'

// Sums are updated incrementally and have no chat id, so reading them has a flat cost and they outlive a chat.
const migrations = [
  `CREATE TABLE usage_sums (
    day TEXT NOT NULL, -- empty for all time
    agent TEXT NOT NULL,
    project TEXT NOT NULL,
    inputTokens INTEGER NOT NULL,
    outputTokens INTEGER NOT NULL,
    costUsd REAL,
    PRIMARY KEY (day, agent, project)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE usage_chats (chatId TEXT PRIMARY KEY, usage TEXT NOT NULL) STRICT, WITHOUT ROWID;

  CREATE TABLE usage_limits (
    agent TEXT NOT NULL,
    windowName TEXT NOT NULL,
    report TEXT NOT NULL,
    PRIMARY KEY (agent, windowName)
  ) STRICT, WITHOUT ROWID`,
]

const ALL_TIME = ''
const LAST_DAY = '9999-12-31'

export interface UsageSum extends UsageTotals {
  agent: string
  /** Empty for chats without a project. */
  project: string
}

export interface DailySum extends UsageSum {
  day: string
}

export type UsageStore = ReturnType<typeof openStore>

export function openStore(db: Db) {
  db.migrate('usage', migrations)
  db.declareScopedTables('chatId', ['usage_chats'])
  const upsertSum = db.prepare(`
    INSERT INTO usage_sums VALUES (:day, :agent, :project, :inputTokens, :outputTokens, :costUsd)
    ON CONFLICT DO UPDATE SET
      inputTokens = inputTokens + excluded.inputTokens,
      outputTokens = outputTokens + excluded.outputTokens,
      costUsd = coalesce(costUsd + excluded.costUsd, costUsd, excluded.costUsd)`)
  const selectSums = db.prepare<Omit<UsageSum, 'costUsd'> & { costUsd: number | null }>(`
    SELECT agent, project, sum(inputTokens) AS inputTokens, sum(outputTokens) AS outputTokens, sum(costUsd) AS costUsd
    FROM usage_sums WHERE day BETWEEN ? AND ? GROUP BY agent, project`)
  const selectChatUsage = db.prepare<{ usage: string }>('SELECT usage FROM usage_chats WHERE chatId = ?')
  const replaceChatUsage = db.prepare('REPLACE INTO usage_chats VALUES (?, ?)')
  const selectLimits = db.prepare<{ report: string }>('SELECT report FROM usage_limits')
  const replaceLimit = db.prepare('REPLACE INTO usage_limits VALUES (?, ?, ?)')

  return {
    addSum(sum: DailySum): void {
      for (const day of [sum.day, ALL_TIME]) upsertSum.run({ ...sum, day, costUsd: sum.costUsd ?? null })
    },
    /** Covers all time if `firstDay` is omitted. */
    listSums: (firstDay?: string): UsageSum[] =>
      selectSums
        .all(firstDay ?? ALL_TIME, firstDay ? LAST_DAY : ALL_TIME)
        .map((row) => ({ ...row, costUsd: row.costUsd ?? undefined })),

    findChatUsage(chatId: string): ChatUsage | undefined {
      const row = selectChatUsage.get(chatId)
      return row && (JSON.parse(row.usage) as ChatUsage)
    },
    saveChatUsage: (chatId: string, usage: ChatUsage): void => void replaceChatUsage.run(chatId, JSON.stringify(usage)),

    listLimits: (): AgentLimit[] => selectLimits.all().map(({ report }) => JSON.parse(report) as AgentLimit),
    saveLimit: (limit: AgentLimit): void => void replaceLimit.run(limit.agent, limit.window, JSON.stringify(limit)),
  }
}
