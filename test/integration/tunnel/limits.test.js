// The hosted tunnel drops a request after 120 s, and rejects a response over 10 MiB.
import { expect, it } from 'vitest'
import { definePlugin, Type } from '../../../kernel/index.ts'
import { AgentResources, AgentTools, defineTool } from '../../../plugins/contracts/index.ts'
import { getMockTunnelClient, startTunnel, createTunnelConfig } from './support.js'

const MIB = 1024 * 1024
const annotations = { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false }

async function startLimitedService() {
  const signals = []
  const plugin = definePlugin({
    name: 'unbounded',
    setup(ctx) {
      const commonFields = { title: 'Test', description: 'Test', annotations }
      function hangForever(_, { signal }) {
        signals.push(signal)
        return new Promise(() => {})
      }
      const repeatText = ({ length }) => ({ text: 'x'.repeat(length) })
      ctx.add(AgentTools, defineTool({ ...commonFields, name: 'hang', input: {}, run: hangForever }))
      ctx.add(
        AgentTools,
        defineTool({ ...commonFields, name: 'repeat', input: { length: Type.Integer() }, run: repeatText }),
      )
      ctx.add(AgentResources, {
        uri: 'test://big',
        read: async () => ({ mimeType: 'text/plain', text: 'x'.repeat(11 * MIB) }),
      })
    },
  })
  const service = await startTunnel(createTunnelConfig(), {
    plugins: [plugin],
    config: { agentChat: { maxWaitMs: 300_000 } },
  })
  const client = await getMockTunnelClient(service).connect()
  async function callTool(name, args = {}) {
    const _meta = { 'openai/session': 'one', 'io.backchannel/limits': { maxDurationMs: 1e9 } }
    return (await client.callTool({ name, arguments: args, _meta })).structuredContent
  }
  return { service, client, callTool, signals }
}

it('ends waits and work calls within 120 s, whatever maxWaitMs is', async () => {
  const { service, callTool, signals } = await startLimitedService()
  const chat = service.chatWith((await callTool('chat_open')).chatId)
  const wait = callTool('chat_await')
  await expect.poll(chat.summary).toMatchObject({ activity: 'waiting' })
  service.clock.advance(100_000)
  expect(await wait).toMatchObject({ status: 'timeout' })

  const pendingCall = callTool('hang')
  await expect.poll(() => signals.length).toBe(1)
  service.clock.advance(115_000)
  expect(await pendingCall).toMatchObject({ error: { code: 'deadline_exceeded' } })
  expect(signals[0].aborted).toBe(true)
})

it('returns an error instead of a result over 10 MiB, on the tunnel only', async () => {
  const { service, client, callTool } = await startLimitedService()
  // A result is sent twice: as text and as structured content.
  expect((await callTool('repeat', { length: 4 * MIB })).text).toHaveLength(4 * MIB)
  expect(await callTool('repeat', { length: 6 * MIB })).toMatchObject({ error: { code: 'result_too_large' } })
  await expect(client.readResource({ uri: 'test://big' })).rejects.toThrow('this connection carries at most')

  const directResult = await (await service.connectMcp()).callTool({ name: 'repeat', arguments: { length: 6 * MIB } })
  expect(directResult.structuredContent.text).toHaveLength(6 * MIB)
})

it('rejects a limit that is not a positive integer', async () => {
  const { service } = await startLimitedService()
  const { origin, token } = service.agent()
  const response = await fetch(`${origin}/mcp/${token}?maxDurationMs=soon`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: '{"jsonrpc":"2.0","id":1,"method":"ping"}',
  })
  expect(response.status).toBe(400)
  expect((await response.json()).error.message).toContain('maxDurationMs must be an integer')
})
