import type { Db, TimelineGroup, TimelineHeader, TimelineRecord } from '../../contracts/index.ts'

// Triggers maintain the counts of each group, so that the cost of opening a chat is independent of its item count.
const migrations = [
  `CREATE TABLE timeline_items (
    chatId TEXT NOT NULL,
    id TEXT NOT NULL,
    seq INTEGER NOT NULL,
    position INTEGER NOT NULL,
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    exitCode INTEGER,
    parentId TEXT,
    startedAt INTEGER NOT NULL,
    endedAt INTEGER,
    title TEXT NOT NULL,
    omittedLength INTEGER,
    output TEXT,
    diff TEXT,
    UNIQUE (chatId, id)
  ) STRICT;
  CREATE INDEX timeline_items_order ON timeline_items (chatId, seq, position);
  CREATE INDEX timeline_items_age ON timeline_items (startedAt);
  CREATE INDEX timeline_items_running ON timeline_items (chatId) WHERE status = 'running';
  CREATE INDEX timeline_items_text ON timeline_items (chatId, position) WHERE kind = 'text' AND parentId IS NULL;

  CREATE TABLE timeline_groups (
    chatId TEXT NOT NULL,
    seq INTEGER NOT NULL,
    stepCount INTEGER NOT NULL,
    textCount INTEGER NOT NULL,
    failedCount INTEGER NOT NULL,
    deniedCount INTEGER NOT NULL,
    interruptedCount INTEGER NOT NULL,
    PRIMARY KEY (chatId, seq)
  ) STRICT, WITHOUT ROWID;

  CREATE TRIGGER timeline_item_inserted AFTER INSERT ON timeline_items BEGIN
    INSERT INTO timeline_groups
    VALUES (new.chatId, new.seq, new.kind != 'text', new.kind = 'text', new.status = 'failed', new.status = 'denied',
      new.status = 'interrupted')
    ON CONFLICT DO UPDATE SET
      stepCount = stepCount + excluded.stepCount, textCount = textCount + excluded.textCount,
      failedCount = failedCount + excluded.failedCount, deniedCount = deniedCount + excluded.deniedCount,
      interruptedCount = interruptedCount + excluded.interruptedCount;
  END;
  CREATE TRIGGER timeline_item_updated AFTER UPDATE ON timeline_items
  WHEN new.kind != old.kind OR new.status != old.status BEGIN
    UPDATE timeline_groups SET
      stepCount = stepCount + (new.kind != 'text') - (old.kind != 'text'),
      textCount = textCount + (new.kind = 'text') - (old.kind = 'text'),
      failedCount = failedCount + (new.status = 'failed') - (old.status = 'failed'),
      deniedCount = deniedCount + (new.status = 'denied') - (old.status = 'denied'),
      interruptedCount = interruptedCount + (new.status = 'interrupted') - (old.status = 'interrupted')
    WHERE chatId = new.chatId AND seq = new.seq;
  END;
  CREATE TRIGGER timeline_item_deleted AFTER DELETE ON timeline_items BEGIN
    UPDATE timeline_groups SET
      stepCount = stepCount - (old.kind != 'text'), textCount = textCount - (old.kind = 'text'),
      failedCount = failedCount - (old.status = 'failed'), deniedCount = deniedCount - (old.status = 'denied'),
      interruptedCount = interruptedCount - (old.status = 'interrupted')
    WHERE chatId = old.chatId AND seq = old.seq;
    DELETE FROM timeline_groups WHERE chatId = old.chatId AND seq = old.seq AND stepCount + textCount = 0;
  END`,
]

const HEADER_COLUMNS = 'id, kind, title, status, exitCode, parentId, seq, position, startedAt, endedAt'
const RECORD_COLUMNS = `${HEADER_COLUMNS}, omittedLength, output, diff`
const OPTIONAL_COLUMNS = ['exitCode', 'parentId', 'endedAt', 'omittedLength', 'output', 'diff']
const NULL_COLUMNS = Object.fromEntries(OPTIONAL_COLUMNS.map((column) => [column, null]))

/** The items from the entry `fromSeq` that precede `before`. Ordering by `seq` and by `position` is equivalent. */
export interface ItemRange {
  fromSeq: number
  before: Pick<TimelineHeader, 'seq' | 'position'>
}

export type TimelineStore = ReturnType<typeof openStore>

const omitNulls = <Row extends object>(row: Row): Row =>
  Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null)) as Row

export function openStore(db: Db) {
  db.migrate('timeline', migrations)
  db.declareScopedTables('chatId', ['timeline_items', 'timeline_groups'])
  const upsertItem = db.prepare(`
    INSERT INTO timeline_items (chatId, ${RECORD_COLUMNS}) VALUES (:chatId, ${RECORD_COLUMNS.replace(/\w+/g, ':$&')})
    ON CONFLICT DO UPDATE SET ${['kind', 'title', 'status', ...OPTIONAL_COLUMNS].map((name) => `${name} = excluded.${name}`).join(', ')}`)
  const deleteItem = db.prepare('DELETE FROM timeline_items WHERE chatId = ? AND id = ?')
  const selectItem = db.prepare<TimelineRecord>(
    `SELECT ${RECORD_COLUMNS} FROM timeline_items WHERE chatId = ? AND id = ?`,
  )
  const selectHeaders = db.prepare<TimelineHeader>(`
    SELECT ${HEADER_COLUMNS} FROM timeline_items WHERE chatId = ? AND seq >= ? AND (seq, position) < (?, ?)
    ORDER BY seq DESC, position DESC LIMIT ?`)
  const selectLatestText = db.prepare<TimelineRecord>(`
    SELECT ${RECORD_COLUMNS} FROM timeline_items WHERE chatId = ? AND kind = 'text' AND parentId IS NULL
    ORDER BY position DESC LIMIT 1`)
  const selectLastPosition = db.prepare<{ position: number }>(
    'SELECT position FROM timeline_items WHERE chatId = ? ORDER BY seq DESC, position DESC LIMIT 1',
  )
  const selectGroups = db.prepare<TimelineGroup>(`
    SELECT seq, stepCount, textCount, failedCount, deniedCount, interruptedCount FROM timeline_groups
    WHERE chatId = ? AND seq BETWEEN ? AND ?`)
  const selectGroupSeqs = db.prepare<{ seq: number }>(
    'SELECT seq FROM timeline_groups WHERE chatId = ? ORDER BY seq DESC LIMIT ?',
  )
  const selectRunning = db.prepare<object>("SELECT 1 FROM timeline_items WHERE status = 'running' LIMIT 1")
  const interruptRunning = db.prepare("UPDATE timeline_items SET status = 'interrupted' WHERE status = 'running'")
  const deleteExpired = db.prepare("DELETE FROM timeline_items WHERE startedAt < ? AND status != 'running' LIMIT ?")
  const selectOldest = db.prepare<{ rowid: number; position: number; status: string }>(
    'SELECT rowid, position, status FROM timeline_items WHERE chatId = ? ORDER BY seq, position LIMIT ?',
  )
  const deleteRow = db.prepare('DELETE FROM timeline_items WHERE rowid = ?')

  return {
    saveItem: (chatId: string, item: TimelineRecord): void => void upsertItem.run({ ...NULL_COLUMNS, ...item, chatId }),
    removeItem: (chatId: string, id: string): void => void deleteItem.run(chatId, id),
    findItem: (chatId: string, id: string): TimelineRecord | undefined => selectItem.all(chatId, id).map(omitNulls)[0],
    findLatestText: (chatId: string): TimelineRecord | undefined => selectLatestText.all(chatId).map(omitNulls)[0],
    getLastPosition: (chatId: string): number => selectLastPosition.get(chatId)?.position ?? 0,
    /** Newest first. */
    listHeaders: (chatId: string, { fromSeq, before }: ItemRange, limit: number): TimelineHeader[] =>
      selectHeaders.all(chatId, fromSeq, before.seq, before.position, limit).map(omitNulls),
    listGroups: (chatId: string, fromSeq: number, toSeq: number): TimelineGroup[] =>
      selectGroups.all(chatId, fromSeq, toSeq),
    listGroupSeqs: (chatId: string, limit: number): number[] =>
      selectGroupSeqs.all(chatId, limit).map(({ seq }) => seq),

    interruptRunningItems(): void {
      if (selectRunning.get()) db.transaction(() => interruptRunning.run())
    },
    /** Deletes up to `limit` finished items that started before `time`, and returns their count. */
    removeExpiredItems: (time: number, limit: number): number => deleteExpired.run(time, limit).changes,
    /** Deletes the finished items up to `position`, among the chat's oldest `limit` items. */
    removeItemsThrough(chatId: string, position: number, limit: number): void {
      for (const row of selectOldest.all(chatId, limit))
        if (row.position <= position && row.status !== 'running') deleteRow.run(row.rowid)
    },
  }
}
