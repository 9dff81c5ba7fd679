// Pairs phones and browsers by a single-use code, and gives each its own revocable token.
import { definePlugin } from '../../../kernel/index.ts'
import { Clock, CredentialProviders, Db, deviceActions, Devices, Http, implement } from '../../contracts/index.ts'
import { OwnerActions, OwnerApi, OwnerTokenRotated, StartupMessages } from '../../contracts/index.ts'
import type { ActionContext, ActionOutput } from '../../contracts/index.ts'
import { deviceCommands } from './commands.ts'
import { createPairingCodes } from './pairing-codes.ts'
import { createDeviceRegistry } from './registry.ts'
import { createDeviceStore, migrations } from './store.ts'

const getDeviceId = ({ caller }: ActionContext): string | undefined =>
  caller.kind === 'device' ? caller.deviceId : undefined
const formatPairingUrl = (origin: string, code: string): string => `${origin}/#pair=${code}`

export default definePlugin({
  name: 'devices',
  provides: Devices,
  needs: { db: Db, clock: Clock, http: Http, ownerApi: OwnerApi },
  commands: deviceCommands,
  setup(ctx, { db, clock, http, ownerApi }) {
    db.migrate(ctx.name, migrations)
    const store = createDeviceStore(db, () => ownerApi.sign('owner-token-id'))
    const registry = createDeviceRegistry(ctx, { db, clock, ownerApi }, store)
    const codes = createPairingCodes(clock, ownerApi)
    const listDevices = (context: ActionContext): ActionOutput<'device.list'> => ({
      devices: registry.listDevices(),
      currentId: getDeviceId(context),
    })

    // A backup does not record which of its devices were revoked later.
    db.afterRestore(ctx.name, store.invalidateAll)
    // Deferred until the listeners of `DeviceRevoked` are registered.
    ctx.onReady(registry.deleteInvalidDevices)
    ctx.on(OwnerTokenRotated, registry.deleteInvalidDevices)

    ctx.add(CredentialProviders, { name: ctx.name, authenticate: registry.authenticate, hasDevice: store.hasDevice })
    ctx.add(
      OwnerActions,
      ...implement(deviceActions, {
        'device.createPairingCode'(_, context) {
          const { code, expiresAt } = codes.createCode(getDeviceId(context))
          return { code, url: formatPairingUrl(http.getPublicUrl() ?? ownerApi.origin, code), expiresAt }
        },
        'device.pair'({ code, name }) {
          // Synchronous, so that no revocation comes between the check and the insert, and a guess opens no transaction.
          return codes.redeemCode(code, (createdBy) => db.transaction(() => registry.addDevice(name, createdBy)))
        },
        'device.list': (_, context) => listDevices(context),
        'device.rename'({ id, name }, context) {
          db.transaction(() => registry.renameDevice(id, name))
          return listDevices(context)
        },
        'device.revoke'({ id, includePaired }, context) {
          db.transaction(() => registry.revokeDevice(id, includePaired))
          return listDevices(context)
        },
        async 'device.getRemoteAccess'() {
          const { detectTailscale } = await import('./tailscale.ts')
          const port = ownerApi.origin.split(':').at(-1)!
          return { publicUrl: http.getPublicUrl(), ...(await detectTailscale(ctx.kernel, port)) }
        },
      }),
    )
    // A terminal shows the private link instead.
    if (!process.stdout.isTTY) {
      ctx.add(StartupMessages, () => {
        const url = formatPairingUrl(ownerApi.origin, codes.createCode().code)
        return `This link pairs one browser within ten minutes. \`backchannel device pair\` prints a new one:\n\n  ${url}`
      })
    }
    return { listDevices: registry.listDevices }
  },
})
