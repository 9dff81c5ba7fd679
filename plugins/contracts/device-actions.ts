import { service, Type, type Static } from '../../kernel/index.ts'
import { action } from './owner-actions.ts'

const id = Type.String({ maxLength: 100 })
const name = Type.String({ maxLength: 80, pattern: '\\S' })

const Device = Type.Object({
  id: Type.String(),
  name: Type.String(),
  pairedAt: Type.Integer(),
  lastSeenAt: Type.Integer(),
  pairedBy: Type.Optional(Type.String({ description: 'The id of the device that created its pairing code.' })),
})
export type Device = Static<typeof Device>

const DeviceList = Type.Object({
  devices: Type.Array(Device),
  currentId: Type.Optional(Type.String({ description: "The caller's id, if it is a paired device." })),
})

const RemoteAccess = Type.Object({
  publicUrl: Type.Optional(Type.String()),
  tailscale: Type.Enum(['not_installed', 'not_connected', 'connected']),
  /** The address under which Tailscale can serve the owner app. */
  tailscaleUrl: Type.Optional(Type.String()),
  steps: Type.Array(Type.Object({ text: Type.String(), command: Type.Optional(Type.String()) })),
})
export type RemoteAccess = Static<typeof RemoteAccess>

/** Its provider also adds `deviceActions`. */
export interface Devices {
  listDevices(): Device[]
}

export const Devices = service<Devices>('devices@1')

export const deviceActions = {
  'device.createPairingCode': action(
    'Creates a code that pairs one device within ten minutes.',
    {},
    Type.Object({ code: Type.String(), url: Type.String(), expiresAt: Type.Integer() }),
  ),
  'device.pair': {
    ...action(
      'Exchanges a pairing code for a device token. Needs no token.',
      { code: Type.String({ maxLength: 100 }), name },
      Type.Object({ deviceId: Type.String(), token: Type.String() }),
    ),
    isPublic: true,
  },
  'device.list': action('Lists the paired devices, oldest first.', {}, DeviceList),
  'device.rename': action('Renames a device.', { id, name }, DeviceList),
  'device.revoke': action(
    "Ends a device's access, and invalidates its unused pairing codes.",
    { id, includePaired: Type.Optional(Type.Boolean({ description: 'Also revoke all that were paired through it.' })) },
    DeviceList,
  ),
  'device.getRemoteAccess': action('Detects Tailscale, and lists the steps to serve the app by it.', {}, RemoteAccess),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof deviceActions> {}
  interface KnownEvents {
    /** On the topic `devices`, when one is paired, renamed or revoked. */
    'device.changed': { devices: Device[] }
  }
}
