import { hash, randomBytes } from 'node:crypto'
import type { Db, Device } from '../../contracts/index.ts'

export const migrations = [
  `CREATE TABLE devices (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    token_digest BLOB NOT NULL UNIQUE,
    owner_token_id TEXT,
    paired_by TEXT,
    paired_at INTEGER NOT NULL,
    last_seen_at INTEGER NOT NULL
  ) STRICT`,
]

type DeviceRow = Omit<Device, 'pairedBy'> & { pairedBy: string | null }

const hashToken = (token: string): Buffer => hash('sha256', token, 'buffer')

/**
 * A row is valid only under the owner token with which it was created. A rotation therefore revokes it without a write,
 * also while the service or this plugin is off.
 */
export function createDeviceStore(db: Db, getOwnerTokenId: () => string) {
  const selectByDigest = db.prepare<{ id: string }>(
    'SELECT id FROM devices WHERE token_digest = ? AND owner_token_id = ?',
  )
  const selectById = db.prepare<{ id: string }>('SELECT id FROM devices WHERE id = ? AND owner_token_id = ?')
  const selectInvalid = db.prepare<{ id: string }>('SELECT id FROM devices WHERE owner_token_id IS NOT ?')

  return {
    findIdByToken: (token: string) => selectByDigest.get(hashToken(token), getOwnerTokenId())?.id,
    hasDevice: (id: string) => !!selectById.get(id, getOwnerTokenId()),
    listInvalidIds: () => selectInvalid.all(getOwnerTokenId()).map(({ id }) => id),
    invalidateAll: () => void db.prepare('UPDATE devices SET owner_token_id = NULL').run(),

    listDevices: (): Device[] =>
      db
        .prepare<DeviceRow>(
          `SELECT id, name, paired_at AS pairedAt, last_seen_at AS lastSeenAt, paired_by AS pairedBy
          FROM devices WHERE owner_token_id = ? ORDER BY rowid`,
        )
        .all(getOwnerTokenId())
        .map((row) => ({ ...row, pairedBy: row.pairedBy ?? undefined })),

    insertDevice(name: string, pairedBy: string | undefined, now: number) {
      const deviceId = randomBytes(6).toString('hex')
      const token = randomBytes(32).toString('base64url')
      const values = [deviceId, name, hashToken(token), getOwnerTokenId(), pairedBy ?? null, now, now]
      db.prepare('INSERT INTO devices VALUES (?, ?, ?, ?, ?, ?, ?)').run(...values)
      return { deviceId, token }
    },

    renameDevice: (id: string, name: string) =>
      void db.prepare('UPDATE devices SET name = ? WHERE id = ?').run(name, id),
    saveLastSeen: (id: string, time: number) =>
      void db.prepare('UPDATE devices SET last_seen_at = ? WHERE id = ?').run(time, id),

    /** The devices that `id` paired inherit its `paired_by`, so that deleting an intermediate device hides none. */
    deleteDevice(id: string): void {
      db.prepare(
        'UPDATE devices SET paired_by = (SELECT paired_by FROM devices WHERE id = @id) WHERE paired_by = @id',
      ).run({ id })
      db.prepare('DELETE FROM devices WHERE id = ?').run(id)
    },
  }
}

export type DeviceStore = ReturnType<typeof createDeviceStore>
