// Delivers stored batches, with a separate queue and retries for each target.
import { BackchannelError, type PluginContext } from '../../../kernel/index.ts'
import { ClockJumped } from '../../contracts/index.ts'
import type { Alert, Clock, Db, DetailedAlert, NotificationMessage } from '../../contracts/index.ts'
import { findTarget, listTargets, type Target } from './channels.ts'
import { formatMessage } from './format.ts'
import type { Delivery, NotificationStore } from './store.ts'

const RETRY_DELAYS_MS = [10_000, 60_000, 300_000, 1_800_000]
const TEST_MESSAGE: NotificationMessage = {
  title: 'Backchannel',
  body: 'This is a test. Alerts from your agents will arrive here.',
  alerts: [],
}

export interface Outbox {
  /** Moves the alerts of the chats that `listChatIds` returns to the queue of every target, and starts sending. */
  enqueueAlerts(listChatIds: () => string[]): void
  /** Sends a test message to every target, without retries, and saves the results. */
  sendTest(): Promise<void>
}

interface OutboxDependencies {
  db: Db
  clock: Clock
  store: NotificationStore
  addChatDetails: (alert: Alert) => DetailedAlert
}

export function createOutbox(ctx: PluginContext, { db, clock, store, addChatDetails }: OutboxDependencies): Outbox {
  const busyTargetKeys = new Set<string>()
  let cancelRetry: (() => void) | undefined
  // Sending ends before any plugin stops, so that a channel's shutdown is not recorded as a failed delivery.
  const drainController = new AbortController()
  const stopSignal = drainController.signal
  ctx.onDrain(() => {
    drainController.abort()
    cancelRetry?.()
  })

  function logError(err: unknown): void {
    if (!stopSignal.aborted) ctx.log.error({ err }, 'the notification outbox failed')
  }

  const updateQueues = (write: () => void): void =>
    void db.writeWithRetry(write).then(sendDueDeliveries).catch(logError)

  function enqueueBatch(chatIds: string[]): void {
    if (stopSignal.aborted) return
    const alerts = store.takeAlerts(chatIds)
    if (alerts.length === 0) return
    const targetKeys = listTargets(ctx).map(({ key }) => key)
    for (const key of targetKeys) store.enqueue(key, alerts, clock.now())
    store.removeResultsExcept(targetKeys)
  }

  /** One delivery at a time to each target, so that a slow one blocks no other. */
  function sendDueDeliveries(): void {
    if (stopSignal.aborted) return
    cancelRetry?.()
    const pendingDeliveries = store.listNextDeliveries().filter(({ target }) => !busyTargetKeys.has(target))
    const now = clock.now()
    const nextDueAt = Math.min(...pendingDeliveries.map(({ dueAt }) => dueAt).filter((dueAt) => dueAt > now))
    if (nextDueAt < Infinity) cancelRetry = clock.after(nextDueAt - now, sendDueDeliveries)
    for (const delivery of pendingDeliveries.filter(({ dueAt }) => dueAt <= now)) {
      busyTargetKeys.add(delivery.target)
      sendDelivery(delivery)
        .finally(() => busyTargetKeys.delete(delivery.target))
        .then(sendDueDeliveries)
        .catch(logError)
    }
  }

  /** The target stays busy until the result is saved, so a full disk does not cause a second delivery. */
  async function sendDelivery(delivery: Delivery): Promise<void> {
    const target = findTarget(ctx, delivery.target)
    const alerts = store.listDeliveryAlerts(delivery.id).map(addChatDetails)
    if (!target || alerts.length === 0) return db.writeWithRetry(() => store.dequeue(delivery.id))

    const error = await target.send(formatMessage(alerts), stopSignal)
    const delayMs = error ? RETRY_DELAYS_MS[delivery.failures] : undefined
    if (error)
      ctx.log.warn(`alert delivery to ${target.name} failed${delayMs ? '' : ' with no retries left'}: ${error}`)
    await db.writeWithRetry(() => {
      store.saveResult(target.key, clock.now(), error)
      if (delayMs) store.postpone(delivery.id, clock.now() + delayMs)
      else store.dequeue(delivery.id)
    })
  }

  async function sendTestMessage(target: Target): Promise<void> {
    const error = await target.send(TEST_MESSAGE, stopSignal)
    await db.write(() => store.saveResult(target.key, clock.now(), error))
  }

  /** Retries keep their intervals, so that system sleep does not use them all before the network is back. */
  function shiftRetries(jumpMs: number): void {
    if (store.listNextDeliveries().length === 0) return
    updateQueues(() => store.shiftDeliveries(jumpMs, clock.now() + RETRY_DELAYS_MS.at(-1)!))
  }
  ctx.on(ClockJumped, ({ ms: jumpMs }) => shiftRetries(jumpMs))
  ctx.onReady(() => shiftRetries(0))

  return {
    enqueueAlerts: (listChatIds) => updateQueues(() => enqueueBatch(listChatIds())),

    async sendTest() {
      const targets = listTargets(ctx)
      if (targets.length === 0) {
        throw new BackchannelError(
          'conflict',
          'no_urls',
          'There is nowhere to send alerts. Turn on push in Settings, or add a URL to agentChat.notifications.urls.',
        )
      }
      await Promise.all(targets.map(sendTestMessage))
    },
  }
}
