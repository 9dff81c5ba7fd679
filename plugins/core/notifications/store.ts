import type { Alert, Db, TargetStatus } from '../../contracts/index.ts'

// A `target` column holds a `Target.key`, never the target's id, which may be a secret.
const migrations = [
  `CREATE TABLE notification_alerts (chatId TEXT NOT NULL, event TEXT NOT NULL, headline TEXT NOT NULL, text TEXT NOT NULL) STRICT;

  CREATE TABLE notification_outbox (
    id INTEGER PRIMARY KEY,
    target TEXT NOT NULL,
    title TEXT NOT NULL,
    body TEXT NOT NULL,
    failures INTEGER NOT NULL DEFAULT 0,
    dueAt INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE notification_results (target TEXT PRIMARY KEY, at INTEGER NOT NULL, error TEXT) STRICT;

  CREATE TABLE notification_told (chatId TEXT NOT NULL, matter TEXT NOT NULL, PRIMARY KEY (chatId, matter)) STRICT, WITHOUT ROWID`,

  // A delivery keeps its alerts by chat and is formatted when it is sent, so that deleting a chat can remove its text.
  `ALTER TABLE notification_alerts ADD COLUMN seq INTEGER NOT NULL DEFAULT 0;

  CREATE TABLE notification_outbox_alerts (
    deliveryId INTEGER NOT NULL REFERENCES notification_outbox ON DELETE CASCADE,
    chatId TEXT NOT NULL,
    event TEXT NOT NULL,
    headline TEXT NOT NULL,
    text TEXT NOT NULL
  ) STRICT;
  CREATE INDEX notification_outbox_alerts_delivery ON notification_outbox_alerts (deliveryId);

  INSERT INTO notification_outbox_alerts SELECT id, '', 'errors', title, body FROM notification_outbox;
  ALTER TABLE notification_outbox DROP COLUMN title;
  ALTER TABLE notification_outbox DROP COLUMN body`,

  // Apprise was the only channel, and a `target` was only the digest of its URL.
  `UPDATE notification_outbox SET target = 'apprise:' || target;
  UPDATE notification_results SET target = 'apprise:' || target`,

  `ALTER TABLE notification_alerts ADD COLUMN key TEXT;
  ALTER TABLE notification_outbox_alerts ADD COLUMN key TEXT`,
]

/** The `chatId` of a delivery from before the second migration. It may hold any chat's text. */
export const UNKNOWN_CHAT = ''

export interface Delivery {
  id: number
  target: string
  failures: number
  dueAt: number
}

/** Each key raises one alert per chat until it is released. These values are stored in the `matter` column. */
export type DeduplicationKey = 'input' | 'completion' | 'silence' | 'error' | 'warning'

export type NotificationStore = ReturnType<typeof openStore>

export function openStore(db: Db) {
  db.migrate('notifications', migrations)
  db.declareScopedTables('chatId', ['notification_alerts', 'notification_outbox_alerts', 'notification_told'])
  const insertAlert = db.prepare(
    'INSERT INTO notification_alerts VALUES (:chatId, :event, :headline, :text, :seq, :key)',
  )
  const selectPendingChatIds = db.prepare<{ chatId: string }>('SELECT DISTINCT chatId FROM notification_alerts')
  const fromAlertsInChats = 'FROM notification_alerts WHERE chatId IN (SELECT value FROM json_each(?))'
  const selectAlerts = db.prepare<Alert>(
    `SELECT chatId, event, headline, text, key ${fromAlertsInChats} ORDER BY rowid`,
  )
  const deleteAlerts = db.prepare(`DELETE ${fromAlertsInChats}`)
  const deleteAlertsUpTo = db.prepare<Pick<Alert, 'event'>>(
    'DELETE FROM notification_alerts WHERE chatId = ? AND seq <= ? RETURNING event',
  )
  const insertDelivery = db.prepare<{ id: number }>(
    'INSERT INTO notification_outbox (target, dueAt) VALUES (?, ?) RETURNING id',
  )
  const insertDeliveryAlert = db.prepare(
    'INSERT INTO notification_outbox_alerts VALUES (:id, :chatId, :event, :headline, :text, :key)',
  )
  const selectDeliveryAlerts = db.prepare<Alert>(
    'SELECT chatId, event, headline, text FROM notification_outbox_alerts WHERE deliveryId = ? ORDER BY rowid',
  )
  const selectNextDeliveries = db.prepare<Delivery>('SELECT *, min(dueAt) FROM notification_outbox GROUP BY target')
  const postponeDelivery = db.prepare('UPDATE notification_outbox SET failures = failures + 1, dueAt = ? WHERE id = ?')
  const shiftDueTimes = db.prepare('UPDATE notification_outbox SET dueAt = min(dueAt + ?, ?)')
  const deleteDelivery = db.prepare('DELETE FROM notification_outbox WHERE id = ?')
  const replaceResult = db.prepare('REPLACE INTO notification_results VALUES (?, ?, ?)')
  const selectResult = db.prepare<{ at: number; error: string | null }>(
    'SELECT at, error FROM notification_results WHERE target = ?',
  )
  const deleteOtherResults = db.prepare(
    'DELETE FROM notification_results WHERE target NOT IN (SELECT value FROM json_each(?))',
  )
  const insertKey = db.prepare('INSERT OR IGNORE INTO notification_told VALUES (?, ?)')
  const selectKey = db.prepare('SELECT 1 FROM notification_told WHERE chatId = ? AND matter = ?')
  const deleteKeys = db.prepare('DELETE FROM notification_told WHERE chatId = ? AND instr(?, matter)')
  const deleteAllStatements = ['alerts', 'outbox'].map((table) => db.prepare(`DELETE FROM notification_${table}`))
  const deleteByKeyStatements = ['alerts', 'outbox_alerts'].map((table) =>
    db.prepare(`DELETE FROM notification_${table} WHERE chatId = ? AND key = ?`),
  )
  const deleteByChatStatements = ['alerts', 'outbox_alerts', 'told'].map((table) =>
    db.prepare(`DELETE FROM notification_${table} WHERE chatId IN (?, ?)`),
  )

  return {
    /** `seq` is the seq of the chat's latest entry. */
    addAlert: (alert: Alert, seq: number): void => void insertAlert.run({ ...alert, seq, key: alert.key ?? null }),
    removeAlert: (chatId: string, key: string): void =>
      deleteByKeyStatements.forEach((statement) => statement.run(chatId, key)),
    listPendingChatIds: (): string[] => selectPendingChatIds.all().map(({ chatId }) => chatId),
    takeAlerts(chatIds: string[]): Alert[] {
      const alerts = selectAlerts.all(JSON.stringify(chatIds))
      deleteAlerts.run(JSON.stringify(chatIds))
      return alerts
    },
    /** Returns the events of the removed alerts. */
    removeAlertsUpTo: (chatId: string, seq: number): Alert['event'][] =>
      deleteAlertsUpTo.all(chatId, seq).map(({ event }) => event),

    enqueue(target: string, batch: Alert[], now: number): void {
      const { id } = insertDelivery.get(target, now)!
      for (const alert of batch) insertDeliveryAlert.run({ ...alert, id })
    },
    listDeliveryAlerts: (id: number): Alert[] => selectDeliveryAlerts.all(id),
    /** For each target, the delivery that is due first. */
    listNextDeliveries: (): Delivery[] => selectNextDeliveries.all(),
    postpone: (id: number, dueAt: number): void => void postponeDelivery.run(dueAt, id),
    shiftDeliveries: (offsetMs: number, maxDueAt: number): void => void shiftDueTimes.run(offsetMs, maxDueAt),
    dequeue: (id: number): void => void deleteDelivery.run(id),

    saveResult: (target: string, at: number, error: string | undefined): void =>
      void replaceResult.run(target, at, error ?? null),
    removeResultsExcept: (targets: string[]): void => void deleteOtherResults.run(JSON.stringify(targets)),
    getLastResult(target: string): Omit<TargetStatus, 'target'> {
      const lastResult = selectResult.get(target)
      return lastResult
        ? { ok: lastResult.error === null, at: lastResult.at, error: lastResult.error ?? undefined }
        : {}
    },

    /** Returns true on the first call, and again only after `releaseKeys`. */
    claimKey: (chatId: string, key: DeduplicationKey): boolean => insertKey.run(chatId, key).changes > 0,
    isKeyClaimed: (chatId: string, key: DeduplicationKey): boolean => selectKey.get(chatId, key) !== undefined,
    releaseKeys: (chatId: string, ...keys: DeduplicationKey[]): void => void deleteKeys.run(chatId, keys.join()),
    removeAllAlerts: (): void => deleteAllStatements.forEach((statement) => statement.run()),
    /** An empty delivery is kept until it is due, so that the id of a delivery in progress is not reused. */
    removeChat: (chatId: string): void =>
      deleteByChatStatements.forEach((statement) => statement.run(chatId, UNKNOWN_CHAT)),
  }
}
