// HTTP clients for the owner API and MCP of the service that runs on a data directory.
import { randomUUID } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import type { ActionOutput, ChatSummary, Endpoint, Message, SendMode } from '../../plugins/contracts/index.ts'

/** Loosely typed, so that tests need not cast the results of arbitrary plugins. */
export type Json = Record<string, ReturnType<typeof JSON.parse>>

/** Rejects with an error that has the failure's `code`. */
export type Act = (name: string, input?: object) => Promise<Json>
/** Calls a tool as one conversation. A failure is a result with `error`. */
export type Call = (tool: string, args?: object) => Promise<Json>

export interface TestChat {
  chatId: string
  call: Call
  /** Calls an owner action, adding `chatId` to the input. */
  act: Act
  send(text: string, mode?: SendMode, id?: string): Promise<Json>
  queue(text: string, id?: string): Promise<Json>
  steer(text: string, id?: string): Promise<Json>
  summary(): Promise<ChatSummary>
  messages(): Promise<Message[]>
  /** `texts` returns the text of each transcript entry, and `queued` of each queued message. */
  texts(): Promise<string[]>
  queued(): Promise<string[]>
  /** The receipt of each of the owner's messages. */
  receipts(): Promise<string[]>
  upload(name: string, body: RequestInit['body'], options?: RequestInit): Promise<Json>
}

export interface Clients {
  act: Act
  /** A new agent conversation. */
  conversation(): Call
  /** A new chat: idle, or working if its agent has a greeting. */
  openChat(greeting?: string): Promise<TestChat>
  chatWith(chatId: string, call?: Call): TestChat
  /** A chat whose agent answers each message with `reply`, and then completes the request, until the service stops. */
  scriptedAgent(reply: (text: string, call: Call) => string | Promise<string>): Promise<TestChat>
}

export const getTexts = ({ messages }: Json): string[] => (messages as Message[]).map(({ text }) => text)

const MAX_RETRY_DELAY_MS = 100

/** Retries `check` until it does not throw or `timeoutMs` of real time has elapsed. */
export async function waitUntil<T>(check: () => T | Promise<T>, timeoutMs = 15_000): Promise<T> {
  const deadline = Date.now() + timeoutMs
  for (let delayMs = 10; ; delayMs = Math.min(2 * delayMs, MAX_RETRY_DELAY_MS)) {
    try {
      return await check()
    } catch (error) {
      if (Date.now() > deadline) throw error
    }
    await setTimeout(delayMs)
  }
}

export function createClients(home: string): Clients {
  function sendPostRequest(
    file: string,
    path: string,
    body: RequestInit['body'],
    options?: RequestInit,
  ): Promise<Response> {
    const { port, token }: Endpoint = JSON.parse(readFileSync(join(home, file), 'utf8'))
    const headers = {
      authorization: `Bearer ${token}`,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    }
    return fetch(`http://127.0.0.1:${port}${path}`, { method: 'POST', headers, body, duplex: 'half', ...options })
  }

  const act: Act = async (name, input = {}) => {
    const result = (await (
      await sendPostRequest('owner-chat.json', `/api/${name}`, JSON.stringify(input))
    ).json()) as Json
    if (result.error?.code) throw Object.assign(new Error(result.error.message), { code: result.error.code })
    return result
  }

  function conversation(): Call {
    const _meta = { 'backchannel/session': randomUUID() }
    return async (name, args = {}) => {
      const request = {
        jsonrpc: '2.0',
        id: randomUUID(),
        method: 'tools/call',
        params: { name, arguments: args, _meta },
      }
      const stream = await (await sendPostRequest('agent.json', '/mcp', JSON.stringify(request))).text()
      const { result, error } = JSON.parse(/^(?:data: )?(\{.*)/m.exec(stream)![1]!)
      return error ? { error } : JSON.parse(result.content[0].text)
    }
  }

  function chatWith(chatId: string, call = conversation()): TestChat {
    const chat: TestChat = {
      chatId,
      call,
      act: (name, input) => act(name, { chatId, ...input }),
      send: (text, mode, id = randomUUID()) => chat.act('chat.send', { id, text, mode }),
      queue: (text, id) => chat.send(text, 'queue', id),
      steer: (text, id) => chat.send(text, 'steer', id),
      summary: async () => (await chat.act('chat.view')).chat,
      messages: async () =>
        ((await chat.act('chat.messages', { limit: 1000 })) as ActionOutput<'chat.messages'>).messages,
      texts: async () => (await chat.messages()).map(({ text }) => text),
      queued: async () => getTexts(await chat.act('queue.list')),
      receipts: async () =>
        (await chat.messages()).map(({ receipt }) => receipt).filter((receipt) => receipt !== undefined),
      async upload(name, body, options) {
        const query = new URLSearchParams({ chatId, name }).toString()
        const response = await sendPostRequest('owner-chat.json', `/api/files?${query}`, body, options)
        return (await response.json()) as Json
      },
    }
    return chat
  }

  async function openChat(greeting?: string): Promise<TestChat> {
    const call = conversation()
    const { chatId } = await (greeting ? call('chat_write', { message: greeting }) : call('chat_open'))
    return chatWith(chatId, call)
  }

  async function runReplyLoop({ call }: TestChat, reply: Parameters<Clients['scriptedAgent']>[0]): Promise<void> {
    for (let lastSeenSeq = 0; ;) {
      const result = await call('turn_completed', { seen: lastSeenSeq }).catch(() => undefined)
      if (result?.status !== 'messages' && result?.status !== 'timeout') return
      for (const { seq, text } of result.messages as Message[]) {
        lastSeenSeq = seq
        await call('chat_write', { message: await reply(text, call), seen: lastSeenSeq })
      }
    }
  }

  return {
    act,
    conversation,
    chatWith,
    openChat,
    async scriptedAgent(reply) {
      const chat = await openChat()
      void runReplyLoop(chat, reply)
      return chat
    },
  }
}
