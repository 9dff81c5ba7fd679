import { describe, expect, it } from 'vitest'
import { startService } from '../../support/service.js'
import { WIDGET_HOST } from '../../support/apps-client.js'

describe.each([
  ['2025', {}],
  ['2026', { versionNegotiation: { mode: 'auto' } }],
])('in the %s revision', (_, revision) => {
  const openChat = (client, _meta) => client.callTool({ name: 'chat_open', arguments: {}, _meta })
  const viewChat = (client, key) =>
    client.callTool({ name: 'widget_call', arguments: { key, action: 'chat.view', input: {} } })

  it.each([
    ['no extension', {}],
    ['another extension', { capabilities: { extensions: { 'example.test/other': {} } } }],
  ])('gives no widget key to a client that declares %s', async (_, options) => {
    const service = await startService()
    const client = await service.connectMcp({ ...revision, ...options })
    const { _meta, structuredContent } = await openChat(client)
    expect(_meta?.widgetKey).toBeUndefined()
    const { continuationToken } = await service.act('chat.handoff', { chatId: structuredContent.chatId })
    const result = await client.callTool({ name: 'continue_task', arguments: { continuationToken } })
    expect([result.isError, result._meta?.widgetKey]).toEqual([false, undefined])
  })

  it.each([
    ['an MCP Apps host', WIDGET_HOST, undefined],
    ['ChatGPT', {}, { 'openai/session': 'conversation' }],
  ])('gives %s a working key', async (_, options, meta) => {
    const client = await (await startService()).connectMcp({ ...revision, ...options })
    const { _meta, structuredContent } = await openChat(client, meta)
    expect((await viewChat(client, _meta.widgetKey))._meta.output.chat.id).toBe(structuredContent.chatId)
  })

  it('accepts the key of an MCP Apps host only from a client that declares the extension', async () => {
    const service = await startService()
    const { _meta } = await openChat(await service.connectMcp({ ...revision, ...WIDGET_HOST }))
    const client = await service.connectMcp(revision)
    expect((await viewChat(client, _meta.widgetKey)).structuredContent.error?.code).toBe('not_for_widget')
    const forgedKey = _meta.widgetKey.replace(/\.apps$/, '')
    expect((await viewChat(client, forgedKey)).structuredContent.error?.code).toBe('invalid_key')
  })
})

it.each([
  ['running', {}, 'string'],
  ['disabled', { 'codex-identity': false, 'claude-code-identity': false }, 'undefined'],
])('gives a coding agent no key while its identity plugin is %s', async (_, plugins, expectedUnknownHostKeyType) => {
  const client = await (await startService({ config: { plugins } })).connectMcp(WIDGET_HOST)
  const getKey = async (_meta) => (await client.callTool({ name: 'chat_open', arguments: {}, _meta }))._meta?.widgetKey
  const key = await getKey({ 'openai/session': 'conversation', 'openai/locale': 'en', progressToken: 1 })
  expect(key).toBeTypeOf('string')
  expect(await getKey({ 'example.test/requestId': 'a' })).toBeTypeOf(expectedUnknownHostKeyType)

  for (const _meta of [{ threadId: 'a' }, { 'claudecode/toolUseId': 'a' }, { threadId: 'b', 'openai/session': 'b' }]) {
    expect(await getKey(_meta)).toBeUndefined()
    const call = { name: 'widget_call', arguments: { key, action: 'chat.view', input: {} }, _meta }
    expect((await client.callTool(call)).structuredContent.error?.code).toBe('not_for_widget')
  }
})

it('lists the vendor keys that agent plugins contribute', async () => {
  const { tools } = await (await (await startService()).connectMcp()).listTools()
  expect(tools.find(({ name }) => name === 'widget_call')._meta).toEqual({
    ui: { visibility: ['app'] },
    'anthropic/alwaysLoad': true,
    'openai/visibility': 'private',
    'openai/widgetAccessible': true,
  })
})
