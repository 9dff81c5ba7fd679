import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { definePlugin } from '../../../kernel/index.ts'
import { Chat, RetryPending } from '../../../plugins/contracts/index.ts'
import { startAlertingService } from '../../support/alerts.js'
import { createTempDirectory } from '../../support/directories.js'

describe('alerts', () => {
  it('are sent once for ten progress messages, a question and five expired waits, and again after a reply', async () => {
    const { service, chat, receiveAlerts } = await startAlertingService()
    for (let index = 0; index < 10; index++) await chat.call('chat_write', { message: `Step ${index}` })
    await chat.call('chat_write', { message: 'Which one?', question: true })
    for (let index = 0; index < 5; index++) {
      const { result } = await chat.listen('chat_await')
      service.clock.advance(55_000)
      await result
    }
    expect(await receiveAlerts()).toEqual(['Needs your answer: Build'])
    await service.restart()
    await chat.call('chat_write', { message: 'Well?', question: true })
    expect(await receiveAlerts()).toEqual([])

    await chat.steer('the first')
    await chat.call('chat_read')
    await chat.call('chat_write', { message: 'Sure?', question: true })
    expect(await receiveAlerts()).toEqual(['Needs your answer: Build'])
  })

  it('report a completion in plain text, with a link that contains no token', async () => {
    const { service, chat, receiver } = await startAlertingService({ publicUrl: 'https://phone.test/#pasted-token' })
    await chat.steer('Build it')
    await chat.call('chat_read')
    await chat.call('chat_write', { message: '# Done: my-app_v1.2 <b>&</b> $(id)' })
    await chat.listen('turn_completed')
    service.clock.advance(1500)
    await expect
      .poll(() => receiver.alerts)
      .toMatchObject([
        {
          title: 'Done',
          message: `Build\n# Done: my-app_v1.2 <b>&</b> $(id)\nhttps://phone.test/chats/${chat.chatId}`,
        },
      ])
  })

  it('are sent once each for a goal that is blocked, out of budget or completed', async () => {
    const { chat, receiveAlerts } = await startAlertingService({ goals: { turnBudget: 2 } })
    await chat.call('goal_set', { requestId: 'a', expectedRevision: 0, markdown: 'Ship' })
    await chat.call('goal_finish', { expectedRevision: 1, status: 'blocked', reason: 'No key' })
    await chat.listen('turn_completed')
    expect(await receiveAlerts()).toEqual(['Goal blocked: Build'])
    await chat.act('goal.run')
    await chat.call('turn_completed')
    expect(await receiveAlerts()).toEqual(['Goal paused: Build'])
    await chat.act('goal.run')
    await chat.call('goal_finish', { expectedRevision: 5, status: 'completed', summary: 'Shipped' })
    await chat.listen('turn_completed')
    expect(await receiveAlerts()).toEqual(['Goal completed: Build'])
  })

  it('report no completion after a goal is cleared, or after a handoff with no work', async () => {
    const { service, chat, receiveAlerts } = await startAlertingService()
    await chat.call('goal_set', { requestId: 'a', expectedRevision: 0, markdown: 'Ship' })
    await chat.call('chat_write', { message: 'Halfway.' })
    await chat.act('goal.clear')
    await chat.call('turn_completed')
    chat.call = service.conversation()
    await chat.call('continue_task', { continuationToken: (await chat.act('chat.handoff')).continuationToken })
    await chat.listen('turn_completed')
    expect(await receiveAlerts()).toEqual([])
  })

  it('are sent once per offline period, and only with unfinished work', async () => {
    const { service, chat, receiveAlerts } = await startAlertingService()
    const receiveAlertsAfterInactivity = () => {
      service.clock.advance(3600_000)
      return receiveAlerts()
    }
    expect(await receiveAlertsAfterInactivity()).toEqual([])
    await chat.call('chat_write', { message: 'Starting.' })
    expect(await receiveAlertsAfterInactivity()).toEqual(['Agent offline: Build'])
    await service.restart()
    expect(await receiveAlertsAfterInactivity()).toEqual([])
    await chat.call('chat_read')
    await service.restart()
    expect(await receiveAlertsAfterInactivity()).toEqual(['Agent offline: Build'])
  })

  it('report an error only when no retry is pending', async () => {
    let isRetrying = true
    const retryPlugin = definePlugin({
      name: 'retrier',
      setup: (ctx) => ctx.on(RetryPending, () => isRetrying || undefined),
    })
    const { service, chat, receiveAlerts } = await startAlertingService({ plugins: [retryPlugin] })
    const { postEntry } = await service.kernel.use(Chat)
    const receiveAlertsAfterFailure = () => {
      postEntry(chat.chatId, { role: 'warning', text: 'It failed.' })
      return receiveAlerts()
    }
    expect(await receiveAlertsAfterFailure()).toEqual([])
    isRetrying = false
    expect([await receiveAlertsAfterFailure(), await receiveAlertsAfterFailure()]).toEqual([['Problem: Build'], []])
  })

  it('are batched into one notice, follow the event filters, and omit queued messages', async () => {
    const { service, chat, receiver } = await startAlertingService({ events: { messages: true, completed: false } })
    await chat.call('chat_write', { message: 'Early' })
    await chat.queue('secret')
    await chat.call('chat_write', { message: 'Late' })
    const otherChat = await service.openChat('Hello')
    await otherChat.listen('turn_completed')
    service.clock.advance(1500)
    await expect
      .poll(() => receiver.alerts)
      .toMatchObject([{ title: 'Message (+1)', message: 'Message: Build\nLate\n\nMessage: Hello\nHello' }])
  })
})

describe('delivery', () => {
  it('survives a crash, is retried four times, and keeps the URL out of logs and the database', async () => {
    const { service, chat, receiver, listOutbox } = await startAlertingService({ events: { offline: false } })
    receiver.status = 500
    await chat.call('chat_write', { message: 'Which?', question: true })
    await service.crash()
    for (const [failures, delayMs] of [10_000, 60_000, 300_000, 1_800_000].entries()) {
      await expect.poll(listOutbox).toEqual([{ failures: failures + 1 }])
      service.clock.advance(delayMs)
    }
    await expect.poll(listOutbox).toEqual([])
    expect(receiver.requests).toBe(5)
    const { results } = await service.act('notifications.status')
    expect(results).toMatchObject([{ ok: false, error: 'The service answered with HTTP status 500.' }])
    await service.stop()
    expect(
      JSON.stringify([results, service.logged]) + readFileSync(join(service.home, 'backchannel.db'), 'latin1'),
    ).not.toContain('hush')
  })

  it('blocks neither a tool call nor shutdown', async () => {
    const { service, chat, receiver } = await startAlertingService()
    receiver.status = undefined
    await chat.call('chat_write', { message: 'Which?', question: true })
    service.clock.advance(1500)
    await expect.poll(() => receiver.requests).toBe(1)
    expect((await chat.call('chat_read')).status).toBe('ok')
    receiver.status = 200
    await service.restart()
    await expect.poll(() => receiver.alerts).toHaveLength(1)
  })

  it('is tested separately for each URL', async () => {
    const { service, receiver } = await startAlertingService({ moreUrls: ['nonsense://hush-hush'] })
    expect((await service.act('notifications.test')).results).toMatchObject([
      { target: 'URL 1 (json)', ok: true },
      { target: 'URL 2 (nonsense)', ok: false, error: 'Apprise does not understand this URL.' },
    ])
    expect(receiver.alerts).toHaveLength(1)
  })

  it('reports how to install Apprise when it is missing', async () => {
    const { service } = await startAlertingService()
    vi.stubEnv('PATH', createTempDirectory())
    onTestFinished(() => void vi.unstubAllEnvs())
    expect((await service.act('notifications.test')).results[0].error).toContain('pipx install apprise')
  })
})
