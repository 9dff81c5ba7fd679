// The owner and the agents, through the real clients, for a service in this process or another.
import { randomUUID } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { expect } from 'vitest'
import { createClients } from '../kit/clients.ts'
import { createClient } from '../../ui/core/service/client.ts'

export function createServiceClients(home) {
  function readEndpoint(file) {
    const { port, token } = JSON.parse(readFileSync(join(home, file), 'utf8'))
    return { port, token, origin: `http://127.0.0.1:${port}` }
  }
  const owner = () => readEndpoint('owner-chat.json')
  const agent = () => readEndpoint('agent.json')
  const act = (name, input = {}) => createClient({ origin: owner().origin, token: () => owner().token })(name, input)

  async function connectMcp(
    options,
    url = `${agent().origin}/mcp`,
    headers = { authorization: `Bearer ${agent().token}` },
  ) {
    const client = new Client({ name: 'test agent', version: '1' }, options)
    await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }))
    return client
  }

  // One connection for all conversations, as ChatGPT has.
  const connections = new Map()
  function getSharedMcpClient() {
    const { port } = agent()
    if (!connections.has(port)) connections.set(port, connectMcp({ versionNegotiation: { mode: 'auto' } }))
    return connections.get(port)
  }

  /** Calls tools as one conversation. A failure is a result with `error`. */
  function conversation(meta = { 'openai/session': randomUUID() }) {
    return async (name, args = {}, options) => {
      const result = await (await getSharedMcpClient()).callTool({ name, arguments: args, _meta: meta }, options)
      expect(result.isError).toBe('error' in result.structuredContent)
      return result.structuredContent
    }
  }

  function chatWith(chatId, call) {
    const chat = createClients(home).chatWith(chatId, call)
    return Object.assign(chat, {
      act: (name, input) => act(name, { chatId, ...input }),
      sendFiles: (text, files, mode = 'steer', id = randomUUID()) =>
        chat.act('chat.send', { id, text, mode, attachmentIds: files.map((file) => file.id) }),
      url: () => `${owner().origin}/chats/${chatId}#${owner().token}`,
      /** Starts a wait, and returns once the service holds it open. */
      async listen(tool, args, options) {
        const result = chat.call(tool, args, options)
        result.catch(() => {})
        await expect.poll(async () => (await chat.summary()).listening).toBe(true)
        return { result }
      },
    })
  }

  /** A new chat: idle, or working if the agent has a greeting. */
  async function openChat(greeting) {
    const call = conversation()
    const { chatId } = await (greeting ? call('chat_write', { message: greeting }) : call('chat_open'))
    return chatWith(chatId, call)
  }

  return { home, owner, agent, act, connectMcp, conversation, chatWith, openChat }
}

export { getTexts } from '../kit/clients.ts'
