import type { Db, GoalRevision } from '../../contracts/index.ts'
import type { GoalState } from './transitions.ts'

const migrations = [
  `CREATE TABLE goals (
    chatId TEXT PRIMARY KEY,
    revision INTEGER NOT NULL,
    status TEXT NOT NULL,
    news TEXT,
    asOf INTEGER NOT NULL,
    turns INTEGER NOT NULL,
    activeMs INTEGER NOT NULL,
    turnBudget INTEGER NOT NULL,
    timeBudgetMinutes REAL,
    usedTurns INTEGER NOT NULL,
    usedMs INTEGER NOT NULL,
    note TEXT,
    markdown TEXT NOT NULL
  ) STRICT;

  CREATE TABLE goal_revisions (
    chatId TEXT NOT NULL,
    revision INTEGER NOT NULL,
    at INTEGER NOT NULL,
    author TEXT NOT NULL,
    status TEXT NOT NULL,
    note TEXT,
    markdown TEXT,
    PRIMARY KEY (chatId, revision)
  ) STRICT`,

  `-- The state that the latest Clear replaced, for goal.restore.
  CREATE TABLE goals_cleared (chatId TEXT PRIMARY KEY, state TEXT NOT NULL) STRICT`,

  `-- Consecutive turns without a work call, by the conversation of this generation of the chat.
  CREATE TABLE goal_idle_turns (
    chatId TEXT PRIMARY KEY,
    generation INTEGER NOT NULL,
    turnCount INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID`,

  `ALTER TABLE goals ADD COLUMN options TEXT NOT NULL DEFAULT '{}';
  ALTER TABLE goals ADD COLUMN gates TEXT NOT NULL DEFAULT '[]';
  ALTER TABLE goals ADD COLUMN goalId INTEGER NOT NULL DEFAULT 1;
  ALTER TABLE goals ADD COLUMN suspendedUntil INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE goals ADD COLUMN isTurnExempt INTEGER NOT NULL DEFAULT 0;
  UPDATE goals_cleared SET state = json_patch(state,
    '{"options":{},"gates":[],"goalId":1,"suspendedUntil":0,"isTurnExempt":false}')`,
]

/**
 * Tracks a revision that the agent has not read: `untold` until the notice has interrupted one of the agent's waits,
 * then `told`. These values are stored in the database.
 */
export type ChangeNotice = 'untold' | 'told' | null

/** The keys are SQL parameter names, and are stored as JSON in `goals_cleared`. */
export interface GoalRow extends GoalState {
  revision: number
  news: ChangeNotice
  /** The time up to which `activeMs` and `usedMs` are counted. */
  asOf: number
}

type StoredGoal = Omit<GoalRow, 'options' | 'gates' | 'isTurnExempt'> & {
  options: string
  gates: string
  isTurnExempt: number
}

const parseGoal = (row: StoredGoal): GoalRow => ({
  ...row,
  options: JSON.parse(row.options),
  gates: JSON.parse(row.gates),
  isTurnExempt: row.isTurnExempt === 1,
})

const serializeGoal = (goal: GoalRow): StoredGoal => ({
  ...goal,
  options: JSON.stringify(goal.options),
  gates: JSON.stringify(goal.gates),
  isTurnExempt: Number(goal.isTurnExempt),
})

type RevisionRow = Omit<GoalRevision, 'markdown' | 'note'> & Record<'markdown' | 'note', string | null>

export type GoalStore = ReturnType<typeof openStore>

export function openStore(db: Db) {
  db.migrate('goals', migrations)
  db.declareScopedTables('chatId', ['goals', 'goal_revisions', 'goals_cleared'])
  const selectGoal = db.prepare<StoredGoal>('SELECT * FROM goals WHERE chatId = ?', { isCached: true })
  const selectActiveChats = db.prepare<{ chatId: string }>("SELECT chatId FROM goals WHERE status = 'active'")
  const replaceGoal = db.prepare(`
    REPLACE INTO goals VALUES (:chatId, :revision, :status, :news, :asOf, :turns, :activeMs,
      :turnBudget, :timeBudgetMinutes, :usedTurns, :usedMs, :note, :markdown,
      :options, :gates, :goalId, :suspendedUntil, :isTurnExempt)`)
  const shiftAsOf = db.prepare("UPDATE goals SET asOf = min(asOf + ?, ?) WHERE status = 'active'")
  const addActiveTime = db.prepare(`
    UPDATE goals SET activeMs = activeMs + :now - max(asOf, suspendedUntil), usedMs = usedMs + :now - max(asOf, suspendedUntil), asOf = :now
    WHERE chatId = :chatId AND status = 'active' AND :now > max(asOf, suspendedUntil)`)
  const selectChangeNotice = db.prepare<{ news: ChangeNotice }>('SELECT news FROM goals WHERE chatId = ?')
  const updateNoticeStatement = db.prepare('UPDATE goals SET news = ? WHERE chatId = ? AND news IS NOT NULL')
  const addNoticeStatement = db.prepare("UPDATE goals SET news = 'untold' WHERE chatId = ?")
  const selectOwnerMarkdown = db.prepare<{ markdown: string }>(`
    SELECT markdown FROM goal_revisions
    WHERE chatId = ? AND revision >= ? AND author = 'owner' AND markdown NOTNULL ORDER BY revision DESC LIMIT 1`)
  const insertRevision = db.prepare(
    'INSERT INTO goal_revisions VALUES (:chatId, :revision, :at, :by, :status, :note, :markdown)',
  )
  const selectRevisions = db.prepare<RevisionRow>(`
    SELECT revision, at, author AS by, status, note, markdown FROM goal_revisions
    WHERE chatId = ? AND revision < ? ORDER BY revision DESC LIMIT 50`)
  const selectUnfinishedChats = db.prepare<{ chatId: string }>(
    "SELECT chatId FROM goals WHERE status NOT IN ('none', 'completed')",
  )
  const selectCleared = db.prepare<{ state: string }>('SELECT state FROM goals_cleared WHERE chatId = ?')
  const replaceCleared = db.prepare('REPLACE INTO goals_cleared VALUES (?, ?)')
  const deleteStatements = ['goals', 'goal_revisions', 'goals_cleared', 'goal_idle_turns'].map((table) =>
    db.prepare(`DELETE FROM ${table} WHERE chatId = ?`),
  )

  return {
    get(chatId: string): GoalRow | undefined {
      const row = selectGoal.get(chatId)
      return row && parseGoal(row)
    },
    listActiveChats: (): string[] => selectActiveChats.all().map(({ chatId }) => chatId),
    listUnfinishedChats: (): string[] => selectUnfinishedChats.all().map(({ chatId }) => chatId),
    getCleared: (chatId: string): GoalRow | undefined =>
      JSON.parse(selectCleared.get(chatId)?.state ?? 'null') ?? undefined,
    saveCleared: (chatId: string, goal: GoalRow): void => void replaceCleared.run(chatId, JSON.stringify(goal)),
    save: (chatId: string, goal: GoalRow): void => void replaceGoal.run({ ...serializeGoal(goal), chatId }),
    /** Excludes `skippedMs` from the elapsed time of every active goal. */
    skipTime: (skippedMs: number, now: number): void => void shiftAsOf.run(skippedMs, now),
    saveActiveTime: (chatId: string, now: number): void => void addActiveTime.run({ chatId, now }),
    getChangeNotice: (chatId: string): ChangeNotice => selectChangeNotice.get(chatId)?.news ?? null,
    updateChangeNotice: (chatId: string, notice: ChangeNotice): void => void updateNoticeStatement.run(notice, chatId),
    addChangeNotice: (chatId: string): void => void addNoticeStatement.run(chatId),
    /** Returns the latest objective that the owner wrote for the goal `goalId`. */
    findOwnerMarkdown: (chatId: string, goalId: number): string | undefined =>
      selectOwnerMarkdown.get(chatId, goalId)?.markdown,
    addRevision: (chatId: string, revision: RevisionRow): void => void insertRevision.run({ ...revision, chatId }),
    listRevisions: (chatId: string, before: number): GoalRevision[] =>
      selectRevisions
        .all(chatId, before)
        .map((row) => ({ ...row, note: row.note ?? undefined, markdown: row.markdown ?? undefined })),
    remove: (chatId: string): void => deleteStatements.forEach((statement) => statement.run(chatId)),
  }
}
