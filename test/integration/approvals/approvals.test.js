import { describe, expect, it, vi } from 'vitest'
import { definePlugin } from '../../../kernel/index.ts'
import { Approvals, Db, OwnerActions, Queue } from '../../../plugins/contracts/index.ts'
import { createActionClient } from '../../../plugins/lib/index.ts'
import { WIDGET_HOST } from '../../support/apps-client.js'
import { createRecordingChannel } from '../../support/notification-channel.js'
import { startService } from '../../support/service.js'

const COMMAND = { title: 'Run a command', command: 'npm test', decisions: ['allow', 'allow_for_chat', 'deny'] }
const QUESTIONS = {
  title: 'Answer questions',
  decisions: ['allow', 'deny'],
  questions: [
    { id: 'color', text: 'Which color?', options: [{ label: 'Red' }, { label: 'Blue' }] },
    { id: 'sizes', text: 'Which sizes?', options: [{ label: 'S' }, { label: 'M' }], allowsMultiple: true },
  ],
}

async function startApprovalChat() {
  const services = {}
  const probe = definePlugin({
    name: 'probe',
    needs: { approvals: Approvals, db: Db, queue: Queue },
    setup: (ctx, dependencies) => void Object.assign(services, dependencies, { ctx }),
  })
  const channel = createRecordingChannel('recorder')
  const service = await startService({ plugins: [probe, channel.plugin] })
  const chat = await service.openChat('On it.')
  const listApprovals = async (input) => (await service.act('approval.list', input)).approvals
  /** Retried writes commit in order. */
  const flushWrites = () => services.db.writeWithRetry(() => {})

  async function requestApproval(request = COMMAND, chatId = chat.chatId) {
    const controller = new AbortController()
    const result = services.approvals.requestApproval(chatId, request, controller.signal)
    await flushWrites()
    const { id } = (await listApprovals({ chatId })).at(-1)
    const respond = (decision, fields) => service.act('approval.respond', { id, decision, ...fields })
    return { id, result, controller, respond }
  }

  async function receiveAlerts(delayMs = 1500) {
    await service.clock.pass(delayMs)
    await flushWrites()
    await flushWrites()
    return channel.sentMessages.splice(0).map(({ title, body }) => [title, body.split('\n').at(-1)])
  }
  return { service, services, chat, channel, listApprovals, flushWrites, requestApproval, receiveAlerts }
}

describe('decisions', () => {
  it('lists a request, marks its chat, and resolves with the decision', async () => {
    const { service, chat, listApprovals, requestApproval } = await startApprovalChat()
    const otherChat = await service.openChat('On it.')
    const { id, result, respond } = await requestApproval()
    expect(await listApprovals()).toEqual([{ id, chatId: chat.chatId, ...COMMAND, createdAt: expect.any(Number) }])
    expect(await listApprovals({ chatId: otherChat.chatId })).toEqual([])
    expect(await chat.summary()).toMatchObject({ status: 'needs_owner', needsOwner: true })
    expect((await otherChat.summary()).status).toBe('working')
    expect((await chat.act('chat.view')).details.approvals).toEqual({ ids: [id] })

    await respond('deny', { message: ' Use pnpm. ' })
    expect(await result).toEqual({ decision: 'deny', message: 'Use pnpm.' })
    expect(await listApprovals()).toEqual([])
    expect((await chat.summary()).status).toBe('working')
  })

  it('keeps the first of concurrent decisions, also after a restart, and leaves other requests pending', async () => {
    const { service, listApprovals, requestApproval } = await startApprovalChat()
    const { result, respond } = await requestApproval()
    const identicalRequest = await requestApproval()
    const outcomes = await Promise.allSettled([respond('allow'), respond('deny')])
    const { decision } = await result
    expect(outcomes.map(({ reason }) => reason?.code)).toEqual(
      decision === 'allow' ? [undefined, 'approval_decided'] : ['approval_decided', undefined],
    )
    expect(await listApprovals()).toMatchObject([{ id: identicalRequest.id }])
    await service.restart()
    await expect(respond(decision)).resolves.toEqual({})
    await expect(respond(decision, { message: 'A late note' })).rejects.toMatchObject({ code: 'approval_decided' })
    await expect(respond('allow_for_chat')).rejects.toMatchObject({ code: 'approval_decided' })
  })

  it('rejects a response that does not fit the request, which stays pending', async () => {
    const { service, requestApproval } = await startApprovalChat()
    const { result, respond } = await requestApproval(QUESTIONS)
    const answers = { color: ['Green'], sizes: ['S', 'M'] }
    for (const [decision, fields, expectedMessage] of [
      ['allow_for_chat', { answers }, 'one of allow, deny'],
      ['allow', {}, 'no answer to the question "color"'],
      ['allow', { answers: { ...answers, sizes: [' '] } }, 'no answer to the question "sizes"'],
      ['allow', { answers: { ...answers, color: ['Red', 'Blue'] } }, 'one answer, not 2'],
      ['allow', { answers: { ...answers, shape: ['Round'] } }, '"shape"'],
    ]) {
      await expect(respond(decision, fields)).rejects.toThrow(expectedMessage)
    }
    const unknownResponse = service.act('approval.respond', { id: 'missing', decision: 'allow' })
    await expect(unknownResponse).rejects.toMatchObject({ code: 'unknown_approval' })
    await respond('allow', { answers })
    expect(await result).toEqual({ decision: 'allow', answers })
    const otherAnswers = { ...answers, color: ['Red'] }
    await expect(respond('allow', { answers: otherAnswers })).rejects.toMatchObject({ code: 'approval_decided' })
  })

  it('takes no decision from a widget, a plugin or a chat message', async () => {
    const { service, services, chat, listApprovals, requestApproval } = await startApprovalChat()
    const client = await service.connectMcp(WIDGET_HOST)
    const { _meta, structuredContent } = await client.callTool({ name: 'chat_open', arguments: {} })
    const { chatId } = structuredContent
    const input = { id: (await requestApproval(COMMAND, chatId)).id, decision: 'allow' }
    const callFromWidget = (action, input) =>
      client.callTool({ name: 'widget_call', arguments: { key: _meta.widgetKey, action, input } })
    expect((await callFromWidget('approval.respond', input)).structuredContent.error.code).toBe('not_for_widget')
    expect((await callFromWidget('approval.list', {})).structuredContent.error.code).toBe('not_for_widget')
    expect(JSON.stringify(await callFromWidget('chat.view', {}))).not.toContain('npm test')
    const pluginResponse = createActionClient(services.ctx)('approval.respond', input)
    await expect(pluginResponse).rejects.toMatchObject({ code: 'owner_only' })
    const action = services.ctx.find(OwnerActions, 'approval.respond')
    await expect(action.run(input, { caller: { kind: 'widget', chatId } })).rejects.toMatchObject({
      code: 'owner_only',
    })

    const { defaultMode } = await chat.summary()
    await requestApproval()
    const summary = await chat.summary()
    expect([summary.defaultMode, summary.replyToSeq]).toEqual([defaultMode, undefined])
    await chat.steer('allow')
    expect(await listApprovals()).toHaveLength(2)
  })

  it('deletes decisions after seven days', async () => {
    const { service, services, requestApproval } = await startApprovalChat()
    await (await requestApproval()).respond('allow')
    services.db.prepare('UPDATE approvals SET decidedAt = ?').run(service.clock.now() - 8 * 86_400_000)
    const { id, respond } = await requestApproval()
    await respond('allow')
    expect(services.db.prepare('SELECT id, request FROM approvals').all()).toEqual([{ id, request: null }])
  })
})

describe('expiry', () => {
  it.each([
    ['an aborted signal', ({ controller }) => controller.abort()],
    ["the owner's Stop", ({ chat }) => chat.act('chat.stop')],
    ["a plugin's Stop", ({ services, chat }) => services.queue.stopChat(chat.chatId, 'Over budget')],
    ['deletion', ({ chat }) => chat.act('chat.delete')],
    ['a restart', ({ service }) => service.restart()],
    ['a crash', ({ service }) => service.crash()],
  ])('expires a request and withdraws its alert on %s', async (_, expire) => {
    const fixture = await startApprovalChat()
    const { result, respond, controller } = await fixture.requestApproval()
    await expire({ ...fixture, controller })
    expect(await result).toBeUndefined()
    await expect(respond('allow')).rejects.toMatchObject({ code: 'approval_expired' })
    expect(await fixture.listApprovals()).toEqual([])
    expect(await fixture.receiveAlerts()).toEqual([])
    expect(fixture.services.db.prepare('SELECT id FROM approvals').all()).toEqual([])
    expect(fixture.service.logged.filter(({ plugin }) => plugin === 'approvals')).toEqual([])
  })

  it('expires a request that is obsolete before it is saved, and rejects an invalid one', async () => {
    const { services, chat, listApprovals, receiveAlerts } = await startApprovalChat()
    const requestApproval = (chatId, signal = new AbortController().signal, request = COMMAND) =>
      services.approvals.requestApproval(chatId, request, signal)
    const controller = new AbortController()
    const results = [requestApproval(chat.chatId, controller.signal), requestApproval('missing')]
    controller.abort()
    results.push(requestApproval(chat.chatId, controller.signal))
    await chat.act('chat.stop')
    results.push(requestApproval(chat.chatId))
    expect(await Promise.all(results)).toEqual([undefined, undefined, undefined, undefined])
    expect([await listApprovals(), await receiveAlerts()]).toEqual([[], []])
    await expect(requestApproval(chat.chatId, undefined, { ...COMMAND, decisions: [] })).rejects.toThrow('decisions')
    await expect(requestApproval(chat.chatId, undefined, { ...COMMAND, command: ['ls'] })).rejects.toThrow('command')
  })

  it('passes on no unsaved decision, and still expires a request, while the database is unwritable', async () => {
    const { services, chat, listApprovals, requestApproval } = await startApprovalChat()
    const { result, respond } = await requestApproval()
    services.db.prepare('PRAGMA query_only = ON').run()
    await expect(respond('allow')).rejects.toMatchObject({ code: 'storage_unavailable' })
    expect(await listApprovals()).toHaveLength(1)
    await chat.act('chat.stop')
    expect(await result).toBeUndefined()
    services.db.prepare('PRAGMA query_only = OFF').run()
    await expect(respond('allow')).rejects.toMatchObject({ code: 'approval_expired' })
  })
})

describe('alerts', () => {
  it('raises one alert for a request, without its command', async () => {
    const { requestApproval, receiveAlerts } = await startApprovalChat()
    await requestApproval()
    expect(await receiveAlerts()).toEqual([['Needs your permission', 'Run a command']])
    expect(await receiveAlerts(60_000)).toEqual([])
    await requestApproval(QUESTIONS)
    expect(await receiveAlerts()).toEqual([['Needs your answer', 'Which color?']])
  })

  it('defers the alert while the chat is in view, and sends only that of a pending request', async () => {
    const { chat, requestApproval, receiveAlerts } = await startApprovalChat()
    await chat.act('notifications.reportView', { pageId: 'page', isVisible: true })
    await requestApproval()
    const { respond } = await requestApproval({ ...COMMAND, title: 'Edit a file' })
    expect(await receiveAlerts()).toEqual([])
    await respond('allow')
    await chat.act('notifications.reportView', { pageId: 'page', isVisible: false })
    expect(await receiveAlerts()).toEqual([['Needs your permission', 'Run a command']])
  })

  it('does not retry a failed alert after the decision', async () => {
    const { channel, requestApproval, receiveAlerts } = await startApprovalChat()
    channel.beforeSend = vi.fn().mockRejectedValueOnce(new Error('Unreachable'))
    const { respond } = await requestApproval()
    await receiveAlerts()
    await respond('allow')
    expect(await receiveAlerts(10_000)).toEqual([])
    expect(channel.beforeSend).toHaveBeenCalledOnce()
  })
})
