import { expect, it } from 'vitest'
import { Db } from '../../../plugins/contracts/index.ts'
import { createCommandAgent, createCommandChat } from '../../support/commands.js'
import { startReceiver } from '../../support/receiver.js'
import { answerWakes, startSilentChat, createUnsentOutcome } from '../../support/scripted-driver.js'
import { startService } from '../../support/service.js'

async function startChatWithReceiver() {
  const receiver = await startReceiver()
  const fixture = await startSilentChat({ config: { agentChat: { notifications: { urls: [receiver.url] } } } })
  async function listAlertTitles() {
    const db = await fixture.service.kernel.use(Db)
    await expect.poll(() => db.prepare('SELECT 1 FROM notification_outbox').all()).toEqual([])
    return receiver.alerts.map(({ title }) => title)
  }
  return { ...fixture, listAlertTitles }
}

it('suppresses alerts while retries are pending, and alerts once when they are exhausted', async () => {
  const { driver, pass, chat, listAlertTitles } = await startChatWithReceiver()
  driver.script.push(...Array(6).fill(createUnsentOutcome('failed')))
  await chat.steer('hello')
  await pass(900)
  expect([(await chat.status()).phase, await listAlertTitles()]).toEqual(['retrying', []])
  await pass(86_400)
  expect(await listAlertTitles()).toEqual([expect.stringContaining('Problem')])
})

it('pauses the goal and alerts once after three turns without a work call', async () => {
  const { driver, pass, chat, listAlertTitles } = await startChatWithReceiver()
  await chat.runGoal()
  await answerWakes({ chat, pass }, 3, 'goal_read')
  await pass(86_400)
  expect(driver.wakes).toHaveLength(3)
  expect(await chat.act('goal.get')).toMatchObject({
    status: 'paused',
    reason: 'The agent did no work in 3 turns in a row.',
  })
  expect(await listAlertTitles()).toEqual([expect.stringContaining('Goal paused')])
})

it('does not report completion for a request whose process was killed and that was never fetched again', async () => {
  const receiver = await startReceiver()
  const { config, runs } = createCommandAgent()
  const service = await startService({ config: { ...config, agentChat: { notifications: { urls: [receiver.url] } } } })
  const chat = await createCommandChat(service)
  await chat.steer('hang')
  await expect.poll(runs).toHaveLength(1)
  await service.restart()
  await expect.poll(chat.summary).toMatchObject({ activity: 'idle' })
  await service.clock.pass(60_000)
  await expect.poll(() => receiver.alerts).toMatchObject([{ title: expect.stringContaining('Problem') }])
})

it('reports completion for a request that the agent completed after a warning', async () => {
  const { driver, pass, chat, listAlertTitles } = await startChatWithReceiver()
  await chat.call('chat_write', { message: 'Ready.' })
  await chat.steer('Build it')
  await chat.call('chat_read')
  await chat.call('chat_write', { message: 'On it.' })
  driver.approvalResults.push(createUnsentOutcome('needs_owner'))
  await pass(250)
  await chat.listen('turn_completed')
  await pass(10)
  expect(await listAlertTitles()).toEqual([expect.stringContaining('Problem'), expect.stringContaining('Done')])
})
