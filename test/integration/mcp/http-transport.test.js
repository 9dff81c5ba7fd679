import { expect, it } from 'vitest'
import { definePlugin } from '../../../kernel/index.ts'
import { AgentTools, META } from '../../../plugins/contracts/index.ts'
import { startService } from '../../support/service.js'

function postToolCall(service, { id = 1, name, meta, signal }) {
  const { origin, token } = service.agent()
  return fetch(`${origin}/mcp/${token}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id, method: 'tools/call', params: { name, _meta: meta } }),
    signal,
  })
}

const readJsonRpcMessage = async (response) => JSON.parse(/\{.*/.exec(await response.text())[0])

it('isolates the waits of clients that use the same id, and aborts only the one that disconnects', async () => {
  const service = await startService()
  const disconnectController = new AbortController()
  const [first, second, third] = await Promise.all(
    ['a', 'b', 'c'].map(async (threadId) => {
      const chat = service.chatWith((await service.conversation({ threadId })('chat_open')).chatId)
      const signal = threadId === 'c' ? disconnectController.signal : undefined
      return { chat, response: await postToolCall(service, { name: 'chat_await', meta: { threadId }, signal }) }
    }),
  )
  await expect.poll(async () => (await third.chat.summary()).listening).toBe(true)
  disconnectController.abort()
  await expect.poll(async () => (await third.chat.summary()).listening).toBe(false)
  for (const [{ chat, response }, text] of [
    [second, 'for the second'],
    [first, 'for the first'],
  ]) {
    await chat.steer(text)
    const body = await readJsonRpcMessage(response)
    expect(body).toMatchObject({ id: 1, result: { structuredContent: { messages: [{ text }] } } })
  }
})

it('responds with an error when a result cannot be serialised', async () => {
  const tool = { name: 'odd', description: 'Fails.', input: {}, annotations: {}, run: () => ({ [META]: { n: 1n } }) }
  const service = await startService({
    plugins: [definePlugin({ name: 'odd', setup: (ctx) => void ctx.add(AgentTools, tool) })],
  })
  const body = await readJsonRpcMessage(await postToolCall(service, { name: 'odd' }))
  expect(body).toMatchObject({ id: 1, error: { code: -32603, message: expect.stringContaining('BigInt') } })
})
