// trust.test.js sends empty inputs. Here each input would succeed with the right credential, as fuzz-state.test.js shows.
import { once } from 'node:events'
import { expect, it } from 'vitest'
import { WebSocket } from 'ws'
import { OwnerActions } from '../../../plugins/contracts/index.ts'
import { pairDevice, postAction } from '../../integration/devices/support.js'
import { WIDGET_HOST } from '../../support/apps-client.js'
import { readFullState, requestApproval } from '../../support/full-state.js'
import { createAuthHeader, formatToolCall, MCP_HEADERS, openEventSocket } from './support.js'
import { startFullStateWithRegistries } from './support.js'
import { createInputFactory, listCoveredActions } from './valid-inputs.js'

const FOREIGN_ORIGIN = 'http://127.0.0.1:1'

it('an agent token, a widget key, a revoked device and a foreign origin reach no session, worktree or device', async () => {
  const state = await startFullStateWithRegistries()
  const { service, listCollection, phone, repository, sessionChat } = state
  const createInput = await createInputFactory(state)
  const revokedPhone = await pairDevice(service, 'Lost phone')
  await service.act('device.revoke', { id: revokedPhone.id })
  const client = await service.connectMcp(WIDGET_HOST)
  const opened = await client.callTool({ name: 'chat_open', arguments: { project: 'app' } })
  const { widgetKey } = opened._meta
  const widgetChat = service.chatWith(opened.structuredContent.chatId)
  const callWidget = async (action, input) =>
    (await client.callTool({ name: 'widget_call', arguments: { key: widgetKey, action, input } })).structuredContent
  const { id: approvalId } = await requestApproval(service, widgetChat, 'cat private-command')

  const actions = listCoveredActions(listCollection(OwnerActions))
  const calls = []
  for (const action of actions) calls.push([action.name, await createInput(action)])
  calls.push(['approval.respond', { id: approvalId, decision: 'allow' }])
  const readState = async () => [
    await readFullState(state),
    await service.act('approval.list'),
    (await service.act('device.list')).devices.map(({ name }) => name),
    (await service.act('chat.list')).chats.length,
    repository.git('for-each-ref'),
  ]
  const stateBefore = await readState()

  const sessionToken = sessionChat.listRequests('open')[0].mcp.token
  const rejectedTokens = [service.agent().token, sessionToken, widgetKey, revokedPhone.token]
  for (const [name, input] of calls) {
    const getStatus = async (token, headers) => (await postAction(service, name, input, token, headers)).status
    // `device.pair` is authorized by the code in its input.
    for (const token of name === 'device.pair' ? [] : rejectedTokens) expect(await getStatus(token), name).toBe(401)
    for (const token of [phone.token, service.owner().token])
      expect(await getStatus(token, { origin: FOREIGN_ORIGIN }), name).toBe(403)
    const ownChatInput = { ...input, ...(input.chatId && { chatId: widgetChat.chatId }) }
    expect((await callWidget(name, ownChatInput)).error?.code, name).toMatch(/^(not_for_widget|owner_only)$/)
  }
  expect(await readState()).toEqual(stateBefore)
  expect(JSON.stringify(await callWidget('chat.view', {}))).not.toContain('private-command')

  for (const token of rejectedTokens) {
    const { closed, frames } = await openEventSocket(service.owner(), { token })
    expect([await closed, frames]).toEqual([4401, []])
  }
  const socket = new WebSocket(`ws://127.0.0.1:${service.owner().port}/api/events`, { origin: FOREIGN_ORIGIN })
  expect((await once(socket, 'error'))[0].message).toContain('403')

  const headers = { ...MCP_HEADERS, ...createAuthHeader(phone.token) }
  const body = formatToolCall('chat_open')
  expect((await fetch(`${service.agent().origin}/mcp`, { method: 'POST', headers, body })).status).toBe(401)
})
