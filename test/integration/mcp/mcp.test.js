import { describe, expect, it } from 'vitest'
import { definePlugin, Type } from '../../../kernel/index.ts'
import { createCallRegistry } from '../../../plugins/platform/mcp/call-registry.ts'
import { AgentTools } from '../../../plugins/contracts/index.ts'
import { getTexts } from '../../support/clients.js'
import { createFakeClock } from '../../kit/fake-clock.ts'
import { startService, startWorkingChat } from '../../support/service.js'
import { CLIENTS } from './clients.js'

describe.each(Object.entries(CLIENTS))('with %s', (_, connect) => {
  async function openChat() {
    const service = await startService()
    const { client, callTool } = await connect(service)
    const openResult = await callTool({ name: 'chat_open', arguments: {} })
    const { handle, chatId } = openResult.structuredContent
    const callChatTool = async (name, args, options) =>
      (await callTool({ name, arguments: { handle, ...args } }, options)).structuredContent
    return { service, client, openResult, chat: service.chatWith(chatId, callChatTool) }
  }

  it('delivers a message, and returns results as text and as structured content', async () => {
    const { openResult, chat } = await openChat()
    expect(openResult.content).toEqual([{ type: 'text', text: expect.any(String) }])
    expect(JSON.parse(openResult.content[0].text)).toEqual(openResult.structuredContent)
    const { result } = await chat.listen('turn_completed')
    await chat.queue('hello')
    expect(getTexts(await result)).toEqual(['hello'])
  })

  it('ends a cancelled wait, which then consumes nothing', async () => {
    const { chat } = await openChat()
    const controller = new AbortController()
    await chat.listen('chat_await', {}, { signal: controller.signal })
    controller.abort()
    await expect.poll(async () => (await chat.summary()).listening).toBe(false)
    await chat.steer('hello')
    expect(await chat.receipts()).toEqual(['saved'])
  })

  it('reports progress during a wait', async () => {
    const { service, chat } = await openChat()
    const reports = []
    const { result } = await chat.listen('chat_await', {}, { onprogress: ({ progress }) => reports.push(progress) })
    service.clock.advance(25_000)
    await expect.poll(() => reports).toEqual([1, 2])
    service.clock.advance(30_000)
    expect((await result).status).toBe('timeout')
  })
})

it('gives instructions whose first 512 characters are self-contained, and annotates every tool', async () => {
  const client = await (await startService()).connectMcp()
  const [firstParagraph] = client.getInstructions().split('\n\n')
  expect(firstParagraph.length).toBeLessThanOrEqual(512)
  for (const word of ['chat_open', 'chat_write', 'chat_await', 'turn_completed', 'seen', 'handle']) {
    expect(firstParagraph).toContain(word)
  }
  expect(client.getInstructions().length).toBeLessThanOrEqual(4096)
  for (const { annotations } of (await client.listTools()).tools) {
    expect(Object.keys(annotations).sort()).toEqual([
      'destructiveHint',
      'idempotentHint',
      'openWorldHint',
      'readOnlyHint',
    ])
  }
})

it('sends the response headers of a wait before it has a result', async () => {
  const service = await startService()
  const _meta = { threadId: 'a' }
  const chat = service.chatWith((await service.conversation(_meta)('chat_open')).chatId)
  const { url, token } = await service.act('agent.connection')
  const params = { name: 'chat_await', _meta }
  const response = await fetch(`${url}/${token}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }),
  })
  await chat.steer('hello')
  expect(await response.text()).toContain('hello')
})

it('returns a validation error that names the invalid argument', async () => {
  const { chat } = await startWorkingChat()
  expect((await chat.call('chat_write', { mesage: 'a', message: 'a' })).error).toEqual({
    code: 'invalid_input',
    message: expect.stringMatching(/^mesage: unknown key; did you mean "message"\?.* call chat_write again/),
  })
  await expect(chat.call('chat_dance')).rejects.toThrow('There is no tool "chat_dance"')
})

it("logs a tool's internal error without showing it to the model", async () => {
  const tool = { name: 'leak', description: 'Fails.', input: { a: Type.Optional(Type.String()) }, annotations: {} }
  const run = () => Promise.reject(new Error('the password is swordfish'))
  const plugin = definePlugin({ name: 'leaky', setup: (ctx) => void ctx.add(AgentTools, { ...tool, run }) })
  const { service, chat } = await startWorkingChat({ plugins: [plugin] })
  const result = await chat.call('leak')
  expect(result.error.code).toBe('internal')
  expect(JSON.stringify(result)).not.toContain('swordfish')
  expect(service.logged).toMatchObject([{ tool: 'leak', err: { message: 'the password is swordfish' } }])
})

it('uses under 12 kB for the descriptions and input schemas of all built-in tools', async () => {
  const { tools } = await (await (await startService()).connectMcp()).listTools()
  const modelVisibleTools = tools.filter(({ _meta }) => _meta.ui?.visibility?.includes('model') ?? true)
  expect(modelVisibleTools.length).toBeGreaterThanOrEqual(15)
  const toolSummaries = modelVisibleTools.map(({ name, description, inputSchema }) => ({
    name,
    description,
    inputSchema,
  }))
  expect(Buffer.byteLength(JSON.stringify(toolSummaries))).toBeLessThan(12_000)
})

it('cancels work by its request id only if the id is unambiguous', () => {
  const clock = createFakeClock()
  const calls = createCallRegistry(clock)
  const beginCall = (kind) => calls.begin(7, { kind }, new AbortController().signal)
  const workCall = beginCall()
  const duplicateIdCall = beginCall()
  const waitCall = beginCall('wait')
  calls.cancel(7)
  expect([workCall, duplicateIdCall, waitCall].map(({ signal }) => signal.aborted)).toEqual([false, false, true])
  duplicateIdCall.end()
  waitCall.end()
  calls.cancel(7)
  expect(workCall.signal.aborted).toBe(false)
  clock.advance(2000)
  calls.cancel(7)
  expect(workCall.signal.aborted).toBe(true)
})
