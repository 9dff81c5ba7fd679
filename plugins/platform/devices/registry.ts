import { BackchannelError, type PluginContext } from '../../../kernel/index.ts'
import { DeviceRevoked, type Clock, type Db, type Device, type OwnerApi } from '../../contracts/index.ts'
import { listPairedThrough } from '../../lib/paired-devices.ts'
import { createSaveScheduler } from '../../lib/save-scheduler.ts'
import type { DeviceStore } from './store.ts'

const LAST_SEEN_SAVE_DELAY_MS = 60_000

/** A name comes from an unauthenticated client, and is printed in terminals. */
const normalizeName = (name: string): string =>
  name.replaceAll(/[\p{Cc}\p{Bidi_Control}\s]+/gu, ' ').trim() || 'Unnamed device'

/** `addDevice`, `renameDevice` and `revokeDevice` must run in a transaction. */
export function createDeviceRegistry(
  ctx: PluginContext,
  { db, clock, ownerApi }: { db: Db; clock: Clock; ownerApi: OwnerApi },
  store: DeviceStore,
) {
  const lastSeenTimes = new Map<string, number>()
  const scheduleSave = createSaveScheduler(ctx, clock, LAST_SEEN_SAVE_DELAY_MS, () => {
    db.transaction(() => lastSeenTimes.forEach((time, id) => store.saveLastSeen(id, time)))
    lastSeenTimes.clear()
  })

  const listDevices = (): Device[] =>
    store.listDevices().map((device) => ({ ...device, lastSeenAt: lastSeenTimes.get(device.id) ?? device.lastSeenAt }))

  function publishDevices(): void {
    db.afterCommit(() => ownerApi.publish('device.changed', { devices: listDevices() }, { topic: 'devices' }))
  }

  function assertDeviceExists(id: string): void {
    if (store.hasDevice(id)) return
    throw new BackchannelError('not_found', 'unknown_device', `No paired device has the id ${JSON.stringify(id)}.`)
  }

  function deleteDevices(deviceIds: string[]): void {
    for (const deviceId of deviceIds) {
      store.deleteDevice(deviceId)
      ctx.call(DeviceRevoked, { deviceId })
      db.afterCommit(() => ownerApi.disconnectDevice(deviceId))
    }
    publishDevices()
  }

  return {
    listDevices,

    authenticate(token: string): string | undefined {
      const deviceId = store.findIdByToken(token)
      if (!deviceId) return undefined
      lastSeenTimes.set(deviceId, clock.now())
      scheduleSave()
      return deviceId
    },

    addDevice(name: string, pairedBy: string | undefined) {
      publishDevices()
      return store.insertDevice(normalizeName(name), pairedBy, clock.now())
    },

    renameDevice(id: string, name: string): void {
      assertDeviceExists(id)
      store.renameDevice(id, normalizeName(name))
      publishDevices()
    },

    revokeDevice(id: string, includePaired = false): void {
      assertDeviceExists(id)
      const pairedDevices = includePaired ? listPairedThrough(listDevices(), id) : []
      deleteDevices([id, ...pairedDevices.map((device) => device.id)])
    },

    /** Deletes the rows that a rotation or a restore has invalidated. */
    deleteInvalidDevices(): void {
      const deviceIds = store.listInvalidIds()
      if (deviceIds.length > 0) db.transaction(() => deleteDevices(deviceIds))
    },
  }
}
