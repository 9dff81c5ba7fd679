import { definePlugin, optional } from '../../../kernel/index.ts'
import { Chat, Db, Http, implement, Notifications, OwnerActions, OwnerApi } from '../../contracts/index.ts'
import {
  DeviceRevoked,
  Devices,
  Push,
  pushActions,
  type NotificationTarget,
  type PushPayload,
} from '../../contracts/index.ts'
import { addPushChannel } from './channel.ts'
import { openStore, type Subscription, type VapidKeys } from './store.ts'

/** VAPID requires a contact URL. */
const DEFAULT_SUBJECT = 'https://backchannel.example'

const importRequest = () => import('./request.ts')

export default definePlugin({
  name: 'push',
  provides: Push,
  needs: {
    db: Db,
    http: Http,
    ownerApi: OwnerApi,
    chat: Chat,
    notifications: Notifications,
    devices: optional(Devices),
  },
  setup(ctx, { db, http, ownerApi, chat, devices }) {
    const store = openStore(db)
    const isAuthorized = ({ endpoint, signature, deviceId }: Subscription): boolean =>
      ownerApi.verifySignature(`push:${endpoint}`, signature) && (deviceId === null || ownerApi.hasDevice(deviceId))
    const listSubscriptions = (): Subscription[] => store.listSubscriptions().filter(isAuthorized)
    const findSubscription = (endpoint: string): Subscription | undefined =>
      listSubscriptions().find((subscription) => subscription.endpoint === endpoint)

    function toTarget({ endpoint, deviceId }: Subscription): NotificationTarget {
      const device = devices?.listDevices().find(({ id }) => id === deviceId)
      return { id: endpoint, name: `Push to ${device?.name ?? `a browser at ${new URL(endpoint).host}`}` }
    }

    async function getOrCreateKeys(): Promise<VapidKeys> {
      if (!store.getKeys()) {
        const keys = (await importRequest()).generateVAPIDKeys()
        await db.write(() => store.saveKeysIfAbsent(keys))
      }
      return store.getKeys()!
    }

    async function sendPayload(endpoint: string, payload: PushPayload, signal: AbortSignal): Promise<void> {
      const [{ postPushMessage }, keys] = await Promise.all([importRequest(), getOrCreateKeys()])
      const subscription = findSubscription(endpoint)
      if (!subscription) return
      const publicUrl = http.getPublicUrl()
      const subject = publicUrl?.startsWith('https:') ? publicUrl : DEFAULT_SUBJECT
      if (await postPushMessage(subscription, payload, { ...keys, subject }, signal)) return
      ctx.log.info(`the push subscription at ${new URL(endpoint).host} has expired, and was removed`)
      await db.write(() => store.removeSubscription(endpoint))
    }

    ctx.on(DeviceRevoked, ({ deviceId }) => store.removeDeviceSubscriptions(deviceId))
    addPushChannel(ctx, {
      db,
      chat,
      store,
      sendPayload,
      listTargets: () => listSubscriptions().map(toTarget),
    })
    ctx.add(
      OwnerActions,
      ...implement(pushActions, {
        'push.getPublicKey': async () => ({ publicKey: (await getOrCreateKeys()).publicKey }),
        async 'push.subscribe'({ endpoint, keys: { p256dh, auth } }, { caller }) {
          const deviceId = (caller.kind === 'device' && caller.deviceId) || null
          const signature = ownerApi.sign(`push:${endpoint}`)
          const subscription = { endpoint, p256dh, auth, deviceId, signature }
          const { assertValidRecipient } = await importRequest()
          assertValidRecipient(subscription)
          await db.write(() => store.saveSubscription(subscription))
          return {}
        },
        'push.unsubscribe': ({ endpoint }) => db.write(() => store.removeSubscription(endpoint)).then(() => ({})),
        'push.getSubscription': ({ endpoint }) => ({ isSubscribed: !!findSubscription(endpoint) }),
      }),
    )
    return {}
  },
})
