// Message orders that depend on timing in the real Codex.
import { expect, it } from 'vitest'
import { createEventStream } from '../../../plugins/agents/codex/session/event-stream.ts'

const TURN_STARTED = ['turn/started', { turn: { id: 'turn' } }]
const TURN_COMPLETED = ['turn/completed', { turn: { id: 'turn', status: 'completed' } }]
const STEER = ['item/completed', { item: { type: 'userMessage', id: 'steer', clientId: 'steer' } }]
const createTokenCounts = (count) => ({ totalTokens: 2 * count, inputTokens: count, outputTokens: count })
const createUsageUpdate = (responseCount) => [
  'thread/tokenUsage/updated',
  { tokenUsage: { total: createTokenCounts(responseCount), last: createTokenCounts(1) } },
]
const RESPONSE_END = createUsageUpdate(1)
const RAW_RESPONSE_END = ['rawResponse/completed', {}]
const createRawItem = (type) => ['rawResponseItem/completed', { item: { type } }]
const createMessage = (text, phase) => ['item/completed', { item: { type: 'agentMessage', id: text, text, phase } }]
const createCommand = (method, id, fields) => [
  method,
  { item: { type: 'commandExecution', id, command: id, ...fields } },
]

/** Each of `steps` is a notification's `[method, params]`, or a function that receives the stream. */
async function collectEvents(type, steps) {
  const { promise: closed, resolve: closeClient } = Promise.withResolvers()
  let listener
  const stream = createEventStream({ closed, setListener: (callback) => (listener = callback) }, 'main', '/')
  for (const step of steps) {
    if (typeof step === 'function') step(stream)
    else listener({ method: step[0], params: { threadId: 'main', ...step[1] } })
  }
  closeClient()
  return (await Array.fromAsync(stream.events)).filter((event) => event.type === type)
}

it.each(['final_answer', null])('reports an answer of phase %s that a steer follows, once', async (phase) => {
  const steps = [TURN_STARTED, createMessage('Answer', phase), STEER, STEER, TURN_COMPLETED]
  expect(await collectEvents('reply', steps)).toEqual([
    { type: 'reply', text: 'Answer', itemId: expect.stringMatching(/:Answer$/) },
  ])
  expect(await collectEvents('turn_end', steps)).toEqual([{ type: 'turn_end', status: 'completed' }])
})

it('reports no reply for commentary, or for a message that a tool call follows', async () => {
  const commentary = [createMessage('Commentary', 'commentary'), STEER]
  const preamble = [createMessage('Preamble', null), createCommand('item/started', 'ls'), STEER]
  expect(await collectEvents('reply', [TURN_STARTED, ...commentary, ...preamble])).toEqual([])
})

it.each([
  ['final_answer', RESPONSE_END],
  [null, RAW_RESPONSE_END],
])('reports an answer of phase %s at the end of its model response', async (phase, responseEnd) => {
  const steps = [TURN_STARTED, createMessage('Answer', phase), responseEnd, responseEnd]
  expect(await collectEvents('reply', steps)).toMatchObject([{ text: 'Answer' }])
  expect(await collectEvents('turn_end', [...steps, TURN_COMPLETED])).toMatchObject([
    { reply: 'Answer', replyItemId: expect.stringMatching(/:Answer$/) },
  ])
})

it('reports an answer at the raw end of its model response, and not again for the token total', async () => {
  const rawItems = [createRawItem('message'), createRawItem('reasoning')]
  const steps = [TURN_STARTED, createMessage('Answer', 'final_answer'), ...rawItems, RAW_RESPONSE_END]
  expect(await collectEvents('reply', steps)).toMatchObject([{ text: 'Answer' }])
  expect(await collectEvents('reply', [...steps, RESPONSE_END])).toHaveLength(1)
  expect(await collectEvents('reply', steps.with(-1, ['rawResponse/completed', { threadId: 'child' }]))).toEqual([])
})

it('keeps a message without a phase for the end of the turn, if there are no raw events', async () => {
  const steps = [TURN_STARTED, createMessage('Answer', null), RESPONSE_END, TURN_COMPLETED]
  expect(await collectEvents('reply', steps)).toEqual([])
  expect(await collectEvents('turn_end', steps)).toMatchObject([{ reply: 'Answer' }])
})

it('reports only the retried answer if a model stream disconnects, which repeats the token total', async () => {
  const disconnectedResponse = [createMessage('First attempt', 'final_answer'), createUsageUpdate(1)]
  const retriedResponse = [createMessage('Second attempt', 'final_answer'), createUsageUpdate(2)]
  const steps = [createUsageUpdate(1), TURN_STARTED, ...disconnectedResponse, ...retriedResponse]
  expect(await collectEvents('reply', steps)).toMatchObject([{ text: 'Second attempt' }])
})

it.each([
  createCommand('item/started', 'ls'),
  ['turn/plan/updated', { plan: [] }],
  ['item/commandExecution/terminalInteraction', {}],
  createRawItem('function_call'),
])('reports no reply for a message whose model response also has %s', async (...toolCall) => {
  const steps = [TURN_STARTED, createMessage('Preamble', 'partial_answer'), toolCall, RAW_RESPONSE_END, RESPONSE_END]
  expect(await collectEvents('reply', steps)).toEqual([])
})

it('reports the end of a command only if it outlasted its turn', async () => {
  const failure = { status: 'failed', exitCode: 1 }
  const events = await collectEvents('background_command_end', [
    TURN_STARTED,
    createCommand('item/started', 'make'),
    createCommand('item/started', 'ls'),
    createCommand('item/completed', 'ls', failure),
    TURN_COMPLETED,
    createCommand('item/completed', 'make', failure),
  ])
  expect(events).toEqual([{ type: 'background_command_end', command: 'make', ...failure }])
})

it.each([
  { type: 'commandExecution', command: 'ls' },
  { type: 'fileChange', changes: [] },
])('reports a $type whose approval an interrupt cancels as interrupted', async (fields) => {
  const item = { id: 'item', ...fields }
  const events = await collectEvents('item', [
    TURN_STARTED,
    ['item/started', { item }],
    ({ timeline }) => timeline.interruptCommands(),
    ['item/completed', { item: { ...item, status: 'declined' } }],
  ])
  expect(events.map((event) => event.item.status)).toEqual(['running', 'interrupted'])
})
