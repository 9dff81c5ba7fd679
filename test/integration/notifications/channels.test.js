import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { definePlugin } from '../../../kernel/index.ts'
import { Chat, Db, Notifications } from '../../../plugins/contracts/index.ts'
import { notificationsContract } from '../../kit/index.ts'
import { createRecordingChannel } from '../../support/notification-channel.js'
import { startReceiver } from '../../support/receiver.js'
import { startService } from '../../support/service.js'

const hangForever = () => new Promise(() => {})
const rejectDelivery = () => Promise.reject(new Error('Unreachable'))
const listRecipients = ({ sentMessages }) => sentMessages.map(({ targetId }) => targetId)

async function startWithChannels(...channels) {
  const config = { publicUrl: 'https://phone.test', agentChat: { notifications: { events: { offline: false } } } }
  const service = await startService({ config, plugins: channels.map(({ plugin }) => plugin) })
  async function askQuestion() {
    const chat = await service.openChat()
    await chat.call('chat_write', { message: 'Which?', question: true })
    await service.clock.pass(1500)
    return chat
  }
  const listRows = async (table) => (await service.kernel.use(Db)).prepare(`SELECT * FROM ${table}`).all()
  const listResults = async () => (await service.act('notifications.status')).results
  return { service, askQuestion, listRows, listResults }
}

async function startWithFailedDelivery() {
  const channel = createRecordingChannel('push')
  channel.beforeSend = rejectDelivery
  const fixture = await startWithChannels(channel)
  await fixture.askQuestion()
  await expect.poll(() => fixture.listRows('notification_outbox')).toMatchObject([{ failures: 1 }])
  return { ...fixture, channel }
}

it('sends one message to each distinct target, with its alerts, and stores no target id', async () => {
  const channel = createRecordingChannel('push')
  channel.targetIds = ['secret-phone', 'secret-laptop', 'secret-phone']
  const { service, askQuestion } = await startWithChannels(channel)
  const { chatId } = await askQuestion()
  await expect.poll(() => listRecipients(channel).toSorted()).toEqual(['secret-laptop', 'secret-phone'])
  expect(channel.sentMessages[0]).toMatchObject({
    title: 'Needs your answer',
    alerts: [{ chatId, event: 'inputRequired', text: 'Which?', url: `https://phone.test/chats/${chatId}` }],
  })
  await service.stop()
  expect(readFileSync(join(service.home, 'backchannel.db'), 'latin1')).not.toContain('secret-')
})

it('delivers on one channel while another hangs, and repeats only the unfinished delivery after a restart', async () => {
  const hangingChannel = createRecordingChannel('hanging')
  const workingChannel = createRecordingChannel('working')
  hangingChannel.beforeSend = hangForever
  const { service, askQuestion, listRows } = await startWithChannels(hangingChannel, workingChannel)
  await askQuestion()
  await askQuestion()
  await expect.poll(() => listRows('notification_outbox')).toMatchObject([{ failures: 0 }, { failures: 0 }])
  expect(workingChannel.sentMessages).toHaveLength(2)
  hangingChannel.beforeSend = () => {}
  await service.restart()
  await expect.poll(() => listRows('notification_outbox')).toEqual([])
  expect([hangingChannel.sentMessages.length, workingChannel.sentMessages.length]).toEqual([2, 2])
})

it('aborts a delivery after timeoutMs, and retries it', async () => {
  const channel = createRecordingChannel('push', { timeoutMs: 50 })
  const signals = []
  channel.beforeSend = (_targetId, signal) => (signals.push(signal) === 1 ? hangForever() : undefined)
  const { service, askQuestion, listResults } = await startWithChannels(channel)
  await askQuestion()
  await expect.poll(listResults).toMatchObject([{ ok: false, error: 'The request timed out after 0.05 seconds.' }])
  expect(signals[0].aborted).toBe(true)
  await service.clock.pass(10_000)
  await expect.poll(listResults).toMatchObject([{ target: 'push 1', ok: true }])
})

it('discards the deliveries and the result of a removed target, and sends a new target only later alerts', async () => {
  const { service, channel, askQuestion, listRows } = await startWithFailedDelivery()
  Object.assign(channel, { targetIds: ['tablet'], beforeSend() {} })
  await service.clock.pass(10_000)
  await expect.poll(() => listRows('notification_outbox')).toEqual([])
  await askQuestion()
  await expect.poll(() => listRows('notification_results')).toMatchObject([{ error: null }])
  expect(listRecipients(channel)).toEqual(['tablet'])
})

it('keeps the deliveries of a channel that is temporarily unavailable', async () => {
  const { service, channel, listRows } = await startWithFailedDelivery()
  channel.remove()
  await service.clock.pass(10_000)
  await expect.poll(() => listRows('notification_outbox')).toMatchObject([{ failures: 2 }])
  channel.beforeSend = () => {}
  await service.restart()
  await service.clock.pass(60_000)
  await expect.poll(() => listRecipients(channel)).toEqual(['phone'])
})

it('logs an exception from listTargets, which fails neither the message nor another channel', async () => {
  const brokenChannel = createRecordingChannel('broken', { listTargets: () => [null] })
  const workingChannel = createRecordingChannel('working')
  const { service, askQuestion } = await startWithChannels(brokenChannel, workingChannel)
  expect(await (await askQuestion()).texts()).toEqual(['Which?'])
  await expect.poll(() => workingChannel.sentMessages).toHaveLength(1)
  expect(service.logged.map(({ msg }) => msg)).toContain('listTargets of the notification channel "broken" failed')
})

it('sends an alert that is raised during startup, before its channel is added', async () => {
  const plugin = definePlugin({
    name: 'startup-alert',
    needs: { chat: Chat, notifications: Notifications },
    setup(_ctx, { chat, notifications }) {
      for (const chatId of chat.listIds())
        notifications.notify({ chatId, event: 'errors', headline: 'Problem', text: 'Interrupted' })
    },
  })
  const channel = createRecordingChannel('push')
  const { service } = await startWithChannels({ plugin }, channel)
  await service.openChat()
  await service.restart()
  await expect.poll(() => channel.sentMessages).toMatchObject([{ alerts: [{ text: 'Interrupted' }] }])
})

const releasedExamplePath = join(import.meta.dirname, '../../fixtures/examples-0.1.0/ntfy-notifications.js')

describe.for([
  ['Apprise', (url) => ({ agentChat: { notifications: { urls: [url] } } })],
  [
    'the replacement plugin in the examples of 0.1.0',
    (url) => ({
      plugins: { notifications: releasedExamplePath },
      ntfy: { server: url.replace('json:', 'http:'), topic: 'mine' },
    }),
  ],
])('%s', ([, createConfig]) => {
  const cases = notificationsContract(async () => {
    const { url, alerts } = await startReceiver()
    return { config: createConfig(url), received: () => alerts.map(({ message }) => message) }
  })
  for (const { name, run } of cases) if (name.includes('delivery:')) it(name, run)
})
