import type { Db, ReviewComment, Statement } from '../../contracts/index.ts'

export interface Worktree {
  chatId: string
  project: string
  /** The project's own directory. */
  projectDirectory: string
  root: string
  /** The directory below `root` that corresponds to `projectDirectory`. */
  directory: string
  branch: string
  baseBranch: string
  startCommit: string
  /** The next step of its preparation. */
  state: 'checkout' | 'setup' | 'ready'
}

/** The snapshots with which a chat's files are compared. */
export interface Baseline {
  /** The directory that they were taken of. */
  directory: string
  /** The commit at the chat's start, or the empty tree. */
  startHead: string
  /** The files at the chat's start: `startHead`, or a tree if some were uncommitted. */
  startTree: string
  turnTree: string | null
}

const migrations = [
  `CREATE TABLE changes_worktrees (
    chatId TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    projectDirectory TEXT NOT NULL,
    root TEXT NOT NULL,
    directory TEXT NOT NULL,
    branch TEXT NOT NULL,
    baseBranch TEXT NOT NULL,
    startCommit TEXT NOT NULL,
    state TEXT NOT NULL
  ) STRICT;
  CREATE TABLE changes_baselines (
    chatId TEXT PRIMARY KEY,
    directory TEXT NOT NULL,
    startHead TEXT NOT NULL,
    startTree TEXT NOT NULL,
    turnTree TEXT
  ) STRICT;
  CREATE TABLE changes_comments (chatId TEXT NOT NULL, id TEXT NOT NULL, comment TEXT NOT NULL, UNIQUE (chatId, id)) STRICT;
  CREATE TABLE changes_preferences (project TEXT PRIMARY KEY, usesWorktree INTEGER NOT NULL) STRICT`,
]

export type Store = ReturnType<typeof openStore>

/** Statements are prepared on first use, to keep them out of the service's start. */
export function openStore(db: Db) {
  db.migrate('changes', migrations)
  db.declareScopedTables('chatId', ['changes_worktrees', 'changes_baselines', 'changes_comments'])
  const statements = new Map<string, Statement<unknown>>()
  const prepare = <Row>(sql: string) => statements.getOrInsertComputed(sql, () => db.prepare(sql)) as Statement<Row>
  const run = (sql: string, ...parameters: unknown[]): void => void prepare(sql).run(...parameters)

  return {
    findWorktree: (chatId: string) => prepare<Worktree>('SELECT * FROM changes_worktrees WHERE chatId = ?').get(chatId),
    listUnpreparedWorktrees: () => prepare<Worktree>("SELECT * FROM changes_worktrees WHERE state != 'ready'").all(),
    addWorktree: (worktree: Worktree) =>
      run(
        `INSERT INTO changes_worktrees VALUES
          (@chatId, @project, @projectDirectory, @root, @directory, @branch, @baseBranch, @startCommit, @state)`,
        worktree,
      ),
    setWorktreeState: (chatId: string, state: Worktree['state']) =>
      run('UPDATE changes_worktrees SET state = ? WHERE chatId = ?', state, chatId),

    findBaseline: (chatId: string) => prepare<Baseline>('SELECT * FROM changes_baselines WHERE chatId = ?').get(chatId),
    saveBaseline: (chatId: string, { directory, startHead, startTree, turnTree }: Baseline) =>
      run('REPLACE INTO changes_baselines VALUES (?, ?, ?, ?, ?)', chatId, directory, startHead, startTree, turnTree),

    /** Deletes the rows that describe the chat's directory. */
    removeDirectory(chatId: string): void {
      run('DELETE FROM changes_worktrees WHERE chatId = ?', chatId)
      run('DELETE FROM changes_baselines WHERE chatId = ?', chatId)
    },

    listComments: (chatId: string): ReviewComment[] =>
      prepare<{ comment: string }>('SELECT comment FROM changes_comments WHERE chatId = ? ORDER BY rowid')
        .all(chatId)
        .map(({ comment }) => JSON.parse(comment)),
    countComments: (chatId: string): number =>
      prepare<{ count: number }>('SELECT count(*) AS count FROM changes_comments WHERE chatId = ?').get(chatId)!.count,
    saveComment: (chatId: string, comment: ReviewComment) =>
      run(
        'INSERT INTO changes_comments VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET comment = excluded.comment',
        chatId,
        comment.id,
        JSON.stringify(comment),
      ),
    removeComment: (chatId: string, id: string) =>
      run('DELETE FROM changes_comments WHERE chatId = ? AND id = ?', chatId, id),

    prefersWorktree: (project: string): boolean =>
      !!prepare('SELECT 1 FROM changes_preferences WHERE project = ? AND usesWorktree').get(project),
    savePreference: (project: string, usesWorktree: boolean) =>
      run('REPLACE INTO changes_preferences VALUES (?, ?)', project, Number(usesWorktree)),
  }
}
