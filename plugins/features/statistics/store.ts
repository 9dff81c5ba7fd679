import type { Db, Figures, WakeCount } from '../../contracts/index.ts'

// Sums are updated incrementally, so that the cost of reading them is independent of the message count.
const migrations = [
  `CREATE TABLE statistics_sums (
    breakdown TEXT NOT NULL CHECK (breakdown IN ('day', 'project', 'agent')),
    day TEXT NOT NULL, -- empty for all time
    name TEXT NOT NULL,
    turns INTEGER NOT NULL,
    activeMs INTEGER NOT NULL,
    waitingMs INTEGER NOT NULL,
    calls INTEGER NOT NULL,
    goals INTEGER NOT NULL,
    PRIMARY KEY (breakdown, day, name)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE statistics_wakes (
    day TEXT NOT NULL,
    state TEXT NOT NULL,
    reason TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (day, state, reason)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE statistics_spans (chatId TEXT PRIMARY KEY, activity TEXT NOT NULL, since INTEGER NOT NULL) STRICT, WITHOUT ROWID`,

  `DELETE FROM statistics_spans WHERE activity = 'idle';
  ALTER TABLE statistics_spans ADD COLUMN project TEXT;
  ALTER TABLE statistics_spans ADD COLUMN agent TEXT;

  CREATE TABLE statistics_runs (chatId TEXT PRIMARY KEY, state TEXT NOT NULL, at INTEGER NOT NULL) STRICT, WITHOUT ROWID`,
]

export const ZERO_FIGURES: Figures = { turns: 0, activeMs: 0, waitingMs: 0, calls: 0, goals: 0 }
const FIGURE_NAMES = Object.keys(ZERO_FIGURES)
const SUM_COLUMNS = FIGURE_NAMES.map((figure) => `sum(${figure}) AS ${figure}`).join(', ')
const ALL_DAYS: DayRange = { firstDay: '', lastDay: '9999-12-31' }
/** The rows of a project or an agent that hold its sums for all time. */
const ALL_TIME_ROWS: DayRange = { firstDay: '', lastDay: '' }

export interface DayRange {
  firstDay: string
  lastDay: string
}

interface Attribution {
  project?: string
  agent?: string
}

/** A period of a chat's activity that is not yet included in the sums. */
export interface Span extends Attribution {
  chatId: string
  activity: 'working' | 'waiting'
  since: number
}

/** A chat's latest wake whose run has not ended, or the exit of a run whose wake has no outcome yet. */
export interface Run {
  state: 'accepted' | 'uncertain' | 'ended' | 'failed'
  at: number
}

export type StatisticsStore = ReturnType<typeof openStore>

export type NamedFigures = Figures & { name: string }

export function openStore(db: Db) {
  db.migrate('statistics', migrations)
  const figureParameters = FIGURE_NAMES.map((figure) => `:${figure}`).join(', ')
  const rowKeys = [
    "'day', :day, :day",
    "'project', :day, :project",
    "'project', '', :project",
    "'agent', :day, :agent",
    "'agent', '', :agent",
  ]
  const upsertSums = db.prepare(`
    INSERT INTO statistics_sums VALUES ${rowKeys.map((rowKey) => `(${rowKey}, ${figureParameters})`).join(', ')}
    ON CONFLICT DO UPDATE SET ${FIGURE_NAMES.map((figure) => `${figure} = ${figure} + excluded.${figure}`).join(', ')}`)
  const selectSums = db.prepare<NamedFigures>(
    `SELECT name, ${SUM_COLUMNS} FROM statistics_sums WHERE breakdown = ? AND day BETWEEN ? AND ? GROUP BY 1 ORDER BY 1`,
  )
  const upsertWakeCount = db.prepare(
    'INSERT INTO statistics_wakes VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count',
  )
  const selectWakeCounts = db.prepare<WakeCount>(`
    SELECT state, reason, sum(count) AS count FROM statistics_wakes
    WHERE day BETWEEN ? AND ? AND count > 0 GROUP BY 1, 2`)
  const deleteRun = db.prepare<Run>('DELETE FROM statistics_runs WHERE chatId = ? RETURNING state, at')
  const replaceRun = db.prepare('REPLACE INTO statistics_runs VALUES (?, ?, ?)')
  const selectSpan = db.prepare<Span>('SELECT * FROM statistics_spans WHERE chatId = ?')
  const selectSpans = db.prepare<Span>('SELECT * FROM statistics_spans')
  const replaceSpan = db.prepare('REPLACE INTO statistics_spans VALUES (:chatId, :activity, :since, :project, :agent)')
  const deleteSpan = db.prepare('DELETE FROM statistics_spans WHERE chatId = ?')

  return {
    addFigures(day: string, { project, agent }: Attribution, figures: Partial<Figures>): void {
      upsertSums.run({ day, project: project ?? '', agent: agent ?? '', ...ZERO_FIGURES, ...figures })
    },
    /** Covers all time if `range` is omitted. */
    listSums(breakdown: 'day' | 'project' | 'agent', range?: DayRange): NamedFigures[] {
      const { firstDay, lastDay } = range ?? (breakdown === 'day' ? ALL_DAYS : ALL_TIME_ROWS)
      return selectSums.all(breakdown, firstDay, lastDay)
    },

    addWakeCount(day: string, { state, reason }: Omit<WakeCount, 'count'>, increment: number): void {
      upsertWakeCount.run(day, state, reason, increment)
    },
    listWakeCounts: ({ firstDay, lastDay }: DayRange = ALL_DAYS): WakeCount[] =>
      selectWakeCounts.all(firstDay, lastDay),
    takeRun: (chatId: string): Run | undefined => deleteRun.get(chatId),
    saveRun: (chatId: string, { state, at }: Run): void => void replaceRun.run(chatId, state, at),

    getSpan: (chatId: string): Span | undefined => selectSpan.get(chatId),
    listSpans: (): Span[] => selectSpans.all(),
    saveSpan: (span: Span): void => void replaceSpan.run(span),
    removeSpan: (chatId: string): void => void deleteSpan.run(chatId),
  }
}
