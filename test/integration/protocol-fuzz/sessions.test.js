// Each session adapter reads damaged turns, and the real timeline and usage plugins store its events.
// Vitest fails the run for an uncaught exception or an unhandled rejection.
import { PassThrough } from 'node:stream'
import { setImmediate } from 'node:timers/promises'
import * as fc from 'fast-check'
import { expect, it, vi } from 'vitest'
import { definePlugin, findValidationError } from '../../../kernel/index.ts'
import { SessionAdapters, Timeline, TimelineItem, Usage } from '../../../plugins/contracts/index.ts'
import { createJsonProcess } from '../../../plugins/lib/json-process.ts'
import { MCP } from '../../support/acp.js'
import { mutateMessages } from '../../support/mutations.js'
import { startWorkingChat } from '../../support/service.js'
import { ACP, CLAUDE, CODEX, PROMPT_ID } from './transcripts.js'

const SAVE_DELAY_MS = 5000
const LOG_LEVEL_WARN = 40

/** Returns the events of a session whose agent answers a prompt with `messages`, and then exits. */
async function collectEvents(adapter, { respond }, messages) {
  const stdout = new PassThrough()
  const writeMessage = (message) => stdout.writable && stdout.write(`${JSON.stringify(message)}\n`)
  const child = {
    ...createJsonProcess(new PassThrough(), stdout),
    send: (message) => respond(message) && writeMessage(respond(message)),
  }
  const options = { directory: '/', extraArgs: [], instructions: '', mcp: MCP, spawn: async () => child }
  const session = await adapter.open(options)
  const events = Array.fromAsync(session.events, (event) => {
    if (event.type === 'approval') session.respond(event.requestId, { decision: 'allow_for_chat' })
    return event
  })
  await session.sendPrompt({ id: PROMPT_ID, text: 'Hello.' })
  // The readers do no I/O, so one iteration of the event loop completes their work.
  await setImmediate()
  messages.forEach(writeMessage)
  await setImmediate()
  stdout.end()
  return events
}

function expectValidTurns(events, endStatuses) {
  const boundaries = events.filter(({ type }) => type === 'turn_start' || type === 'turn_end')
  expect(boundaries.map(({ type }) => type)).toEqual(
    boundaries.map((_, index) => (index % 2 ? 'turn_end' : 'turn_start')),
  )
  const turnEnds = boundaries.filter(({ type }) => type === 'turn_end')
  if (endStatuses.length > 0) expect(turnEnds).not.toEqual([])
  const completionCount = turnEnds.filter(({ status }) => status === 'completed').length
  expect(completionCount).toBeLessThanOrEqual(endStatuses.filter((status) => status === 'completed').length)
  // The session manager saves these texts in the transaction that ends the turn.
  for (const { reply = '', failure } of turnEnds) expect(failure ? failure.message : reply).toBeTypeOf('string')
}

function storeEvent({ timeline, usage }, chatId, event) {
  try {
    if (event.type === 'item') timeline.saveItem(chatId, event.item)
    if (event.type === 'delta') timeline.appendOutput(chatId, event.itemId, event.text)
    if (event.type === 'usage') usage.recordUsage(chatId, 'agent', event.usage)
    if (event.type === 'limits') usage.recordLimits('agent', event.limits)
  } catch {
    // The session manager too skips an event that a plugin rejects.
  }
}

it.each([
  ['claude', CLAUDE],
  ['codex', CODEX],
  ['opencode', ACP],
])('%s: a damaged turn ends once, completes only on success, and is stored', async (agentName, protocol) => {
  // The ACP SDK prints each invalid message.
  vi.spyOn(console, 'error').mockImplementation(() => {})
  const services = {}
  const observer = definePlugin({
    name: 'observer',
    needs: { timeline: Timeline, usage: Usage },
    setup: (ctx, dependencies) =>
      void Object.assign(services, dependencies, { findAdapter: () => ctx.find(SessionAdapters, agentName) }),
  })
  const { service, chat } = await startWorkingChat({ plugins: [observer] })
  const { steps, endings, getEndStatus } = protocol
  const adapter = services.findAdapter()
  for (const [status, ending] of Object.entries(endings)) {
    const events = await collectEvents(adapter, protocol, [...steps, ending])
    expect(events.findLast(({ type }) => type === 'turn_end')).toMatchObject({ status })
    expect(events.map(({ type }) => type)).toEqual(expect.arrayContaining(['receipt', 'item', 'approval', 'usage']))
  }

  // The ending is also mutated alone, since it decides most of the assertions.
  const turnArbitrary = fc.oneof(
    ...Object.values(endings).flatMap((ending) => [
      mutateMessages([...steps, ending]),
      fc.tuple(mutateMessages(steps), mutateMessages([ending])).map((parts) => parts.flat()),
    ]),
  )
  const property = fc.asyncProperty(turnArbitrary, async (messages) => {
    const events = await collectEvents(adapter, protocol, messages)
    expectValidTurns(events, messages.map(getEndStatus).filter(Boolean))
    for (const event of events) storeEvent(services, chat.chatId, event)
    services.timeline.closeItems(chat.chatId, 'completed')
  })
  await fc.assert(property, { numRuns: 150 })

  service.clock.advance(SAVE_DELAY_MS)
  const { items } = await chat.act('timeline.list')
  expect(items.map((item) => findValidationError(TimelineItem, item)).filter(Boolean)).toEqual([])
  expect(service.logged.filter(({ level }) => level >= LOG_LEVEL_WARN)).toEqual([])
})
