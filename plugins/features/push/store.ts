import type { Db } from '../../contracts/index.ts'

const migrations = [
  `CREATE TABLE push_keys (publicKey TEXT NOT NULL, privateKey TEXT NOT NULL) STRICT;
  CREATE TABLE push_subscriptions (
    endpoint TEXT PRIMARY KEY,
    p256dh TEXT NOT NULL,
    auth TEXT NOT NULL,
    deviceId TEXT,
    signature TEXT NOT NULL
  ) STRICT;
  CREATE TABLE push_notifications (
    chatId TEXT NOT NULL,
    endpoint TEXT NOT NULL REFERENCES push_subscriptions ON DELETE CASCADE,
    needsOwner INTEGER NOT NULL,
    PRIMARY KEY (chatId, endpoint)
  ) STRICT, WITHOUT ROWID`,
]

export interface VapidKeys {
  publicKey: string
  privateKey: string
}

export interface Subscription {
  endpoint: string
  p256dh: string
  auth: string
  /** `null` for a browser that uses the private link. */
  deviceId: string | null
  /** The owner API's signature of `endpoint`, which a token rotation invalidates. */
  signature: string
}

export type PushStore = ReturnType<typeof openStore>

export function openStore(db: Db) {
  db.migrate('push', migrations)
  db.declareScopedTables('chatId', ['push_notifications'])
  const selectKeys = db.prepare<VapidKeys>('SELECT * FROM push_keys')
  const insertKeys = db.prepare(
    'INSERT INTO push_keys SELECT @publicKey, @privateKey WHERE NOT EXISTS (SELECT 1 FROM push_keys)',
  )
  const selectSubscriptions = db.prepare<Subscription>('SELECT * FROM push_subscriptions')
  const upsertSubscription = db.prepare(`
    INSERT INTO push_subscriptions VALUES (@endpoint, @p256dh, @auth, @deviceId, @signature)
    ON CONFLICT DO UPDATE SET p256dh = @p256dh, auth = @auth, deviceId = @deviceId, signature = @signature`)
  const deleteSubscription = db.prepare('DELETE FROM push_subscriptions WHERE endpoint = ?')
  const deleteDeviceSubscriptions = db.prepare('DELETE FROM push_subscriptions WHERE deviceId = ? AND endpoint != ?')
  const upsertNotification = db.prepare(
    'REPLACE INTO push_notifications SELECT ?, endpoint, ? FROM push_subscriptions WHERE endpoint = ?',
  )
  const selectNotifications = db.prepare<{ endpoint: string; needsOwner: number }>(
    'SELECT endpoint, needsOwner FROM push_notifications WHERE chatId = ?',
  )
  const deleteNotification = db.prepare('DELETE FROM push_notifications WHERE chatId = ? AND endpoint = ?')

  return {
    getKeys: (): VapidKeys | undefined => selectKeys.get(),
    saveKeysIfAbsent: (keys: VapidKeys): void => void insertKeys.run(keys),
    listSubscriptions: (): Subscription[] => selectSubscriptions.all(),
    saveSubscription(subscription: Subscription): void {
      deleteDeviceSubscriptions.run(subscription.deviceId, subscription.endpoint)
      upsertSubscription.run(subscription)
    },
    removeDeviceSubscriptions: (deviceId: string): void => void deleteDeviceSubscriptions.run(deviceId, ''),
    removeSubscription: (endpoint: string): void => void deleteSubscription.run(endpoint),
    /** Records that `endpoint` shows a notification for the chat. */
    saveNotification: (chatId: string, endpoint: string, needsOwner: boolean): void =>
      void upsertNotification.run(chatId, Number(needsOwner), endpoint),
    listNotifications: (chatId: string) => selectNotifications.all(chatId),
    removeNotification: (chatId: string, endpoint: string): void => void deleteNotification.run(chatId, endpoint),
  }
}
