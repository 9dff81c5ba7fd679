import { expect } from 'vitest'
import { Db } from '../../plugins/contracts/index.ts'
import { startReceiver } from './receiver.js'
import { startService } from './service.js'

/** A service that sends alerts through Apprise to a loopback receiver, with one chat titled "Build". */
export async function startAlertingService({ events, moreUrls = [], plugins, ...config } = {}) {
  const receiver = await startReceiver()
  const notifications = { urls: [receiver.url, ...moreUrls], events }
  const service = await startService({ config: { ...config, agentChat: { notifications } }, plugins })
  const chat = await service.openChat()
  await chat.call('chat_open', { title: 'Build' })
  const listOutbox = async () =>
    (await service.kernel.use(Db)).prepare('SELECT failures FROM notification_outbox').all()

  /** Ends the batch window, waits for the outbox to empty, and returns each new alert as "title: first line". */
  async function receiveAlerts() {
    await service.clock.pass(1500)
    // Retried writes commit in order, so this one ends after the batch has entered the outbox.
    await (await service.kernel.use(Db)).writeWithRetry(() => {})
    await expect.poll(listOutbox).toEqual([])
    return receiver.alerts.splice(0).map(({ title, message }) => [title, message.split('\n')[0]].join(': '))
  }
  return { service, chat, receiver, listOutbox, receiveAlerts }
}
