import type { WebhookSubscriptionRecord } from '@modelcontextprotocol/server/ext/events'
import type { Db } from '../../../contracts/index.ts'

const migrations = [
  `CREATE TABLE event_subscriptions (
    chatId TEXT PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    generation INTEGER NOT NULL,
    tokenId TEXT NOT NULL,
    expiresAt INTEGER NOT NULL,
    record TEXT NOT NULL
  ) STRICT;
  CREATE TABLE event_subscription_blocks (chatId TEXT PRIMARY KEY, generation INTEGER NOT NULL) STRICT;`,
]

/** The conversation and the agent token for which a subscription is valid. */
export interface Subscriber {
  chatId: string
  generation: number
  tokenId: string
}

export interface Subscription extends Subscriber {
  /** By the clock service. `record.expiresAt` is by `Date.now()`, which the SDK reads. */
  expiresAt: number
  /** Holds the signing secret. Never log or return it. */
  record: WebhookSubscriptionRecord
}

type Row = Omit<Subscription, 'record'> & { record: string }

const parseRow = (row: Row): Subscription => ({ ...row, record: JSON.parse(row.record) })

export function openStore(db: Db, pluginName: string) {
  db.migrate(pluginName, migrations)
  db.declareScopedTables('chatId', ['event_subscriptions', 'event_subscription_blocks'])

  function findWhere(column: 'chatId' | 'id', value: string): Subscription | undefined {
    const row = db.prepare<Row>(`SELECT * FROM event_subscriptions WHERE ${column} = ?`).get(value)
    return row && parseRow(row)
  }

  return {
    findByChatId: (chatId: string) => findWhere('chatId', chatId),
    findById: (id: string) => findWhere('id', id),
    listAll: (): Subscription[] => db.prepare<Row>('SELECT * FROM event_subscriptions').all().map(parseRow),
    save({ chatId, generation, tokenId, expiresAt, record }: Subscription): void {
      const statement = db.prepare('REPLACE INTO event_subscriptions VALUES (?, ?, ?, ?, ?, ?)')
      statement.run(chatId, record.id, generation, tokenId, expiresAt, JSON.stringify(record))
    },
    remove: (chatId: string): void => void db.prepare('DELETE FROM event_subscriptions WHERE chatId = ?').run(chatId),

    addBlock: ({ chatId, generation }: Subscriber): void =>
      void db.prepare('REPLACE INTO event_subscription_blocks VALUES (?, ?)').run(chatId, generation),
    hasBlock: ({ chatId, generation }: Subscriber): boolean =>
      !!db
        .prepare('SELECT 1 FROM event_subscription_blocks WHERE chatId = ? AND generation = ?')
        .get(chatId, generation),
    removeBlock: (chatId: string): void =>
      void db.prepare('DELETE FROM event_subscription_blocks WHERE chatId = ?').run(chatId),
  }
}
