// A service with its ACP adapters, and a mock agent that a test controls message by message.
import { PassThrough } from 'node:stream'
import { expect, onTestFinished } from 'vitest'
import { definePlugin } from '../../kernel/index.ts'
import { SessionAdapters } from '../../plugins/contracts/index.ts'
import { createJsonProcess } from '../../plugins/lib/json-process.ts'
import { createSessionHarness } from '../kit/suites/session-harness.ts'
import { startService } from './service.js'

export const SESSION_ID = 'session-1'
export const MCP = { url: 'http://127.0.0.1:1/mcp', token: 'secret-token', toolNames: ['goal_read'] }

/** A service, with a function that returns one of its session adapters. */
export async function startAcpService(config) {
  let findAdapter
  const observer = definePlugin({
    name: 'adapter-observer',
    setup: (ctx) => void (findAdapter = (name) => ctx.find(SessionAdapters, name)),
  })
  const service = await startService({ plugins: [observer], config })
  return Object.assign(service, { findAdapter: (name) => findAdapter(name) })
}

/**
 * `responses` has, by method, a JSON-RPC `{ result }` or `{ error }`, or a function of the params that returns one.
 * `session/prompt` stays open until `endPrompt`, and any other method has an empty result.
 */
export function createMockAgent({ capabilities, initialization, session, responses } = {}) {
  const stdin = new PassThrough()
  const stdout = new PassThrough()
  const { send, messages } = createJsonProcess(stdout, stdin)
  const receivedMessages = []
  const openPromptIds = []
  const allResponses = {
    initialize: { result: { protocolVersion: 1, agentCapabilities: capabilities, ...initialization } },
    'session/new': { result: { sessionId: SESSION_ID, ...session } },
    ...responses,
  }
  const sendMessage = (message) => send({ jsonrpc: '2.0', ...message })

  async function serve() {
    for await (const message of messages) {
      receivedMessages.push(message)
      const { id, method, params } = message
      if (id === undefined || !method) continue
      const response = allResponses[method] ?? { result: {} }
      if (method === 'session/prompt') openPromptIds.push(id)
      else sendMessage({ id, ...(typeof response === 'function' ? response(params) : response) })
    }
  }
  void serve()
  onTestFinished(() => void stdout.end())

  const mock = {
    stdout,
    received: receivedMessages,
    sendMessage,
    listParams: (method) => receivedMessages.filter((message) => message.method === method).map(({ params }) => params),
    async spawn(args, variables) {
      Object.assign(mock, { args, variables })
      return createJsonProcess(stdin, stdout)
    },
    sendUpdate: (sessionUpdate, fields, sessionId = SESSION_ID) =>
      sendMessage({ method: 'session/update', params: { sessionId, update: { sessionUpdate, ...fields } } }),
    sendText: (text, fields) => mock.sendUpdate('agent_message_chunk', { content: { type: 'text', text }, ...fields }),
    /** `options` has each option's kind by its id. */
    requestPermission(id, toolCall, options = { yes: 'allow_once', no: 'reject_once' }) {
      const optionList = Object.entries(options).map(([optionId, kind]) => ({ optionId, kind, name: optionId }))
      const params = { sessionId: SESSION_ID, toolCall: { toolCallId: id, ...toolCall }, options: optionList }
      sendMessage({ id, method: 'session/request_permission', params })
    },
    async waitForOutcome(id) {
      const findResponse = () => receivedMessages.find((message) => message.id === id && !message.method)
      await expect.poll(findResponse).toBeDefined()
      return findResponse().result.outcome
    },
    async endPrompt(response = { result: { stopReason: 'end_turn' } }) {
      await expect.poll(() => openPromptIds.length).toBeGreaterThan(0)
      sendMessage({ id: openPromptIds.shift(), ...response })
    },
  }
  return mock
}

/** Opens a session of the adapter `agent` against `mock`. `options` replace the default `SessionOptions`. */
export async function openMockSession(mock, { agent = 'mock', service, ...options } = {}) {
  service ??= await startAcpService({ acpAgents: { mock: { command: 'mock-agent' } } })
  const defaults = { directory: '/project', instructions: 'Be brief.', extraArgs: [], mcp: MCP }
  return createSessionHarness(service.findAdapter(agent), {}, defaults).open({ spawn: mock.spawn, ...options })
}

/** Ends the open prompt with `response`, and returns the `turn_end` event. */
export async function finishTurn(mock, turn, response) {
  await mock.endPrompt(response)
  return turn.waitForEvent('turn_end')
}
