// Messages that the installed Codex does not send, from a peer in this process.
import { PassThrough } from 'node:stream'
import { expect, it } from 'vitest'
import { sessionAdapter } from '../../../plugins/agents/codex/session/adapter.ts'

const RESULTS = { 'config/read': { config: {} }, 'thread/start': { thread: { id: 'main' } } }

function createPeer(errors = {}) {
  const messages = new PassThrough({ objectMode: true })
  const responses = []
  const methods = []
  function send(message) {
    const { id, method } = message
    methods.push(method)
    if (!method) responses.push(message)
    else if (errors[method]) messages.write({ id, error: { code: -32600, message: errors[method] } })
    else if (id !== undefined) messages.write({ id, result: RESULTS[method] ?? { data: [] } })
  }
  const spawn = async () => ({ send, messages })
  const options = { directory: '/', extraArgs: [], instructions: '', mcp: { url: '', toolNames: [] }, spawn }
  return { messages, responses, methods, options }
}

it('answers an unknown or malformed request with an error, and ignores such a notification', async () => {
  const { messages, responses, options } = createPeer()
  const session = await sessionAdapter.open(options)
  const params = { threadId: 'main' }
  messages.write({ id: 1, method: 'attestation/generate', params })
  messages.write({ id: 2, method: 'item/tool/requestUserInput', params })
  messages.write({ id: 3, method: 'item/fileChange/requestApproval', params: { ...params, itemId: 'unknown' } })
  messages.write({ method: 'future/event' })
  messages.write({ method: 'item/started', params })
  messages.write({ method: 'item/started', params: { ...params, item: { type: 'futureItem', id: 'a' } } })
  messages.end({ method: 'turn/started', params: { ...params, turn: { id: 'turn' } } })

  const events = await Array.fromAsync(session.events)
  expect(events.filter(({ type }) => type !== 'capabilities')).toEqual([{ type: 'turn_start' }])
  expect(responses).toMatchObject([1, 2, 3].map((id) => ({ id, error: { message: expect.any(String) } })))
  await expect(session.steer({ id: 'a', text: 'late' })).rejects.toThrow('exited')
})

it('offers only the available decisions, and denies on any other', async () => {
  const { messages, responses, options } = createPeer()
  const session = await sessionAdapter.open(options)
  const params = { threadId: 'main', itemId: 'a', command: 'ls', availableDecisions: ['accept', 'cancel'] }
  messages.end({ id: 1, method: 'item/commandExecution/requestApproval', params })

  const { requestId, request } = (await Array.fromAsync(session.events)).find(({ type }) => type === 'approval')
  expect(request.decisions).toEqual(['allow', 'deny'])
  session.respond(requestId, { decision: 'allow_for_chat' })
  session.respond(requestId, { decision: 'allow' })
  expect(responses).toEqual([{ id: 1, result: { decision: 'decline' } }])
})

it('reports a Codex that lacks a method as too old', async () => {
  const { options } = createPeer({ 'config/read': 'Invalid request: unknown variant `config/read`, expected one of' })
  await expect(sessionAdapter.open(options)).rejects.toMatchObject({
    failure: { cause: 'unsupported', message: expect.stringContaining('too old (unknown variant `config/read`)') },
  })
})

it('does not restart a stopped turn to deliver the note of a denial', async () => {
  const { messages, responses, methods, options } = createPeer({ 'turn/steer': 'no active turn to steer' })
  const session = await sessionAdapter.open(options)
  messages.write({
    id: 1,
    method: 'item/commandExecution/requestApproval',
    params: { threadId: 'main', command: 'ls' },
  })
  const { requestId } = await session.events.find(({ type }) => type === 'approval')
  session.respond(requestId, { decision: 'deny', message: 'No.' })
  await expect.poll(() => responses).toEqual([{ id: 1, result: { decision: 'decline' } }])
  expect(methods).not.toContain('turn/start')
})
