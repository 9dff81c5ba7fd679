import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { expect, it, onTestFinished } from 'vitest'
import { Conversations, Db } from '../../plugins/contracts/index.ts'
import { MAIN } from '../support/owner-shell.js'
import { createTempDirectory } from '../support/directories.js'
import { startService } from '../support/service.js'

async function connectStdio(env, options) {
  const client = new Client({ name: 'stdio agent', version: '1' }, options)
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [MAIN, 'mcp'], env, cwd: createTempDirectory() }),
  )
  onTestFinished(() => client.close())
  return client
}

async function connectBound(service, options) {
  const { chatId } = await service.act('chat.create')
  const db = await service.kernel.use(Db)
  const conversations = await service.kernel.use(Conversations)
  const boundToken = db.transaction(() => conversations.issueBoundToken(chatId))
  return service.connectMcp(options, `${service.agent().origin}/mcp/${boundToken}`, {})
}

const AUTO_NEGOTIATION = { versionNegotiation: { mode: 'auto' } }

it.each([
  ['a chat-bound URL', { connect: connectBound }],
  [
    'a chat-bound URL, impersonating ChatGPT',
    { connect: (service) => connectBound(service, AUTO_NEGOTIATION), _meta: { 'openai/session': 'x' } },
  ],
  ['stdio', { connect: ({ home }) => connectStdio({ BACKCHANNEL_HOME: home }) }],
  [
    'stdio, in the 2026 revision',
    { connect: ({ home }) => connectStdio({ BACKCHANNEL_HOME: home }, AUTO_NEGOTIATION) },
  ],
  ['Codex over HTTP', { _meta: { threadId: 'thread' } }],
  ['Claude Code over HTTP', { _meta: { 'claudecode/toolUseId': 'toolu_1' } }],
])('gives no widget key to %s, and rejects a valid one', async (_, { connect, _meta }) => {
  const service = await startService()
  const host = await service.connectMcp()
  const hostResult = await host.callTool({ name: 'chat_open', arguments: {}, _meta: { 'openai/session': 'host' } })
  const client = connect ? await connect(service) : host
  const callTool = (name, args) => client.callTool({ name, arguments: args, _meta })

  // Over HTTP with the agent token, a listing does not identify its client.
  if (connect) expect(JSON.stringify(await client.listTools())).not.toMatch(/widget_call|ui:\/\//)
  const openResult = await callTool('chat_open', {})
  expect([openResult.isError, openResult._meta?.widgetKey]).toEqual([false, undefined])
  const widgetResult = await callTool('widget_call', {
    key: hostResult._meta.widgetKey,
    action: 'chat.view',
    input: {},
  })
  expect([widgetResult.structuredContent.error?.code, widgetResult._meta?.output]).toEqual([
    'not_for_widget',
    undefined,
  ])

  const { continuationToken } = await service.act('chat.handoff', { chatId: hostResult.structuredContent.chatId })
  expect((await callTool('continue_task', { continuationToken }))._meta?.widgetKey).toBeUndefined()
})
