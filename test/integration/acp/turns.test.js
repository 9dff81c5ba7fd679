import { join } from 'node:path'
import { expect, it, onTestFinished, vi } from 'vitest'
import { createMockAgent, finishTurn, openMockSession, SESSION_ID, startAcpService } from '../../support/acp.js'
import { createTempDirectory } from '../../support/directories.js'

const STEERING = { _meta: { steering: { supported: true } } }
const COMMAND = { kind: 'execute', title: 'Run tests', rawInput: { command: 'npm test' } }
const CANCELLED_RESPONSE = { result: { stopReason: 'cancelled' } }
const createContent = (text) => [{ type: 'content', content: { type: 'text', text } }]

async function startMockTurn(mockOptions, sessionOptions) {
  const mock = createMockAgent(mockOptions)
  const agent = await openMockSession(mock, { instructions: '', ...sessionOptions })
  return { mock, agent, session: agent.session, turn: await agent.startTurn('Go.') }
}

it('skips a banner, a JSON log line, an unknown update and the updates of another session', async () => {
  const printError = vi.spyOn(console, 'error')
  onTestFinished(() => printError.mockRestore())
  const { mock, turn } = await startMockTurn()
  mock.stdout.write('Welcome!\n{"level":"info"}\n{"broken\n')
  mock.sendUpdate('hologram', { depth: 3 })
  mock.sendUpdate('agent_message_chunk', { content: { type: 'text', text: 'Other.' } }, 'session-2')
  mock.sendMessage({ method: '_vendor/notice', params: {} })
  mock.sendText('Done.')
  expect(await finishTurn(mock, turn)).toMatchObject({ status: 'completed', reply: 'Done.' })
  expect(mock.received.filter(({ error }) => error)).toEqual([])
  expect(printError).not.toHaveBeenCalled()
})

it('reports remarks, the plan, live output and edits, and replies with the last text', async () => {
  const { mock, turn } = await startMockTurn()
  mock.sendText('Testing ')
  mock.sendText('first.')
  for (const status of ['pending', 'completed'])
    mock.sendUpdate('plan', { entries: [{ content: 'Test', priority: 'high', status }] })
  mock.sendUpdate('tool_call', { toolCallId: 'a', ...COMMAND, rawInput: { command: ['sh', '-c', 'npm test'] } })
  for (const text of ['1\n', '1\n2\n'])
    mock.sendUpdate('tool_call_update', { toolCallId: 'a', status: 'in_progress', content: createContent(text) })
  mock.sendUpdate('tool_call_update', { toolCallId: 'a', status: 'completed', rawOutput: { exit_code: 1 } })
  const content = [{ type: 'diff', path: '/project/a.txt', oldText: 'old\n', newText: 'new\n' }]
  mock.sendUpdate('tool_call', { toolCallId: 'b', title: 'Write', kind: 'edit', status: 'completed', content })
  mock.sendUpdate('tool_call', { toolCallId: 'c', title: 'Never closed', kind: 'read' })
  mock.sendText('Fixed.')

  const { reply, replyItemId } = await finishTurn(mock, turn)
  expect(reply).toBe('Fixed.')
  expect(turn.listItems()).toMatchObject([
    { kind: 'text', status: 'completed', output: 'Testing first.' },
    { kind: 'plan', output: '- [x] Test' },
    { kind: 'command', title: "sh -c 'npm test'", status: 'failed', exitCode: 1, output: '1\n2\n' },
    { kind: 'file_change', title: 'a.txt', diff: '--- a.txt\n+++ a.txt\n@@ -1,1 +1,1 @@\n-old\n+new\n' },
    { kind: 'tool', title: 'Never closed', status: 'completed' },
    { kind: 'text', id: replyItemId },
  ])
  expect(turn.listEvents('delta').map(({ text }) => text)).toEqual(['Testing ', 'first.', '1\n', '2\n', 'Fixed.'])
})

it.each([
  [{ result: { stopReason: 'refusal' } }, { cause: 'other', message: 'The model refused to continue.' }, 1],
  [{ error: { code: -32000, message: 'Expired' } }, { cause: 'sign_in', message: 'Expired', isPromptUnread: true }, 0],
  [{ error: { code: 429, message: 'Quota' } }, { cause: 'usage_limit', message: 'Quota' }, 0],
])('fails the turn for the response %j', async (response, failure, receiptCount) => {
  const { mock, turn } = await startMockTurn()
  expect(await finishTurn(mock, turn, response)).toEqual({ type: 'turn_end', status: 'failed', failure })
  expect(turn.listEvents('receipt')).toHaveLength(receiptCount)
})

it('escapes a leading slash, and names an image by path if the agent takes none', async () => {
  const path = join(createTempDirectory({ 'a.png': 'bytes' }), 'a.png')
  const mock = createMockAgent()
  const agent = await openMockSession(mock, { instructions: '' })
  await finishTurn(mock, await agent.startTurn('/etc/hosts is wrong', { images: [{ path, mimeType: 'image/png' }] }))
  expect(mock.listParams('session/prompt')[0].prompt).toEqual([
    { type: 'text', text: 'Message:\n/etc/hosts is wrong' },
    { type: 'text', text: `\nAttached image: ${path}` },
  ])
})

it('offers no option that may outlast the session, and returns option ids unchanged', async () => {
  const { mock, session, turn } = await startMockTurn()
  const options = { always: 'allow_always', 'Opt 1': 'allow_once', never: 'reject_always' }
  mock.requestPermission('a', COMMAND, options)
  const { request, requestId } = await turn.waitForEvent('approval')
  expect(request).toEqual({ title: 'Run a command', command: 'npm test', decisions: ['allow', 'deny'] })
  session.respond(requestId, { decision: 'allow' })
  expect(await mock.waitForOutcome('a')).toEqual({ outcome: 'selected', optionId: 'Opt 1' })

  mock.requestPermission('b', { title: 'fetch', rawInput: { url: 'x' } }, options)
  await expect.poll(() => turn.listEvents('approval')[1]?.request.details).toBe('{\n  "url": "x"\n}')
  session.respond(turn.listEvents('approval')[1].requestId, { decision: 'deny' })
  expect(await mock.waitForOutcome('b')).toEqual({ outcome: 'cancelled' })
})

it.each([
  ['gemini', 'proceed_always', 'commands that start with the same program'],
  ['opencode', 'always', 'commands with the same prefix'],
])("names the scope of %s's session option by the tool's kind", async (agent, optionId, commandScope) => {
  const { mock, turn } = await startMockTurn({}, { agent })
  for (const kind of ['execute', 'edit', 'fetch'])
    mock.requestPermission(kind, { kind, title: kind }, { [optionId]: 'allow_always' })
  await expect
    .poll(() => turn.listEvents('approval').map(({ request }) => request.chatScope))
    .toEqual([commandScope, 'all edits', expect.stringMatching(/^every call of this tool/)])
})

it("allows for the chat with a known agent's session option, and reads its mode change", async () => {
  const { mock, session, turn } = await startMockTurn({}, { agent: 'gemini' })
  mock.requestPermission('a', COMMAND, { proceed_always_and_save: 'allow_always', proceed_always: 'allow_always' })
  session.respond((await turn.waitForEvent('approval')).requestId, { decision: 'allow_for_chat' })
  expect(await mock.waitForOutcome('a')).toEqual({ outcome: 'selected', optionId: 'proceed_always' })
  mock.sendText('[MODE_UPDATE] autoEdit')
  expect((await finishTurn(mock, turn)).reply).toBeUndefined()
  expect(turn.listEvents('access')).toMatchObject([{ access: 'autoEdit' }])

  const [{ grants }] = turn.listEvents('approval')
  const nextTurn = await startMockTurn({}, { agent: 'gemini', grants })
  nextTurn.mock.requestPermission('b', COMMAND, { proceed_always: 'allow_always' })
  expect(await nextTurn.mock.waitForOutcome('b')).toEqual({ outcome: 'selected', optionId: 'proceed_always' })
  nextTurn.mock.requestPermission(
    'c',
    { kind: 'execute', rawInput: { command: 'other' } },
    { proceed_always: 'allow_always' },
  )
  expect((await nextTurn.turn.waitForEvent('approval')).request.command).toBe('other')
})

it("asks for a tool whose title only resembles one of Backchannel's", async () => {
  const { mock, turn } = await startMockTurn({}, { agent: 'gemini' })
  const toolCall = { toolCallId: 'a', kind: 'other', title: 'goal_read (backchannel MCP Server)' }
  mock.sendUpdate('tool_call', toolCall)
  mock.requestPermission('a', {
    ...toolCall,
    _meta: { 'gemini-cli': { mcp: { server_name: 'x', tool_name: 'goal_read' } } },
  })
  const { itemId } = await turn.waitForEvent('approval')
  expect(turn.listItems()).toMatchObject([{ id: itemId, kind: 'tool' }])
})

it.each([
  ['cancels the request', { method: '$/cancel_request', params: { requestId: 'a' } }],
  [
    'ends the tool call',
    {
      method: 'session/update',
      params: {
        sessionId: SESSION_ID,
        update: { sessionUpdate: 'tool_call_update', toolCallId: 'a', status: 'failed' },
      },
    },
  ],
])('withdraws an approval when the agent %s', async (_, message) => {
  const { mock, turn } = await startMockTurn()
  mock.requestPermission('a', COMMAND)
  const { requestId } = await turn.waitForEvent('approval')
  mock.sendMessage(message)
  expect(await turn.waitForEvent('approval_withdrawn')).toMatchObject({ requestId })
})

it('delivers the note of a denial at once, within the same turn', async () => {
  const { mock, session, turn } = await startMockTurn()
  mock.requestPermission('a', COMMAND)
  session.respond((await turn.waitForEvent('approval')).requestId, { decision: 'deny', message: 'Use pnpm.' })
  expect(await mock.waitForOutcome('a')).toEqual({ outcome: 'selected', optionId: 'no' })
  await expect.poll(() => mock.listParams('session/cancel')).toHaveLength(1)
  await mock.endPrompt(CANCELLED_RESPONSE)
  expect(await finishTurn(mock, turn)).toMatchObject({ status: 'completed' })
  expect(mock.listParams('session/prompt')[1].prompt[0].text).toMatch(/denied .*npm test[^]*Use pnpm\.$/)
  expect(turn.listItems()).toMatchObject([{ status: 'denied' }])
})

it('sends the note of a decision between turns with the next message', async () => {
  const { mock, agent, session, turn } = await startMockTurn()
  await finishTurn(mock, turn)
  mock.requestPermission('a', COMMAND)
  session.respond((await turn.waitForEvent('approval')).requestId, { decision: 'deny', message: 'Use pnpm.' })
  await finishTurn(mock, await agent.startTurn('Next.'))
  expect(mock.listParams('session/prompt').map(({ prompt }) => prompt[0].text)).toEqual([
    'Go.',
    expect.stringMatching(/Use pnpm\.\n\nNext\.$/),
  ])
})

it('omits the text of a retried response from the reply', async () => {
  const { mock, turn } = await startMockTurn({}, { agent: 'gemini' })
  mock.sendText('Do')
  mock.sendText('Done.', { _meta: { reset: true } })
  expect((await finishTurn(mock, turn)).reply).toBe('Done.')
})

it('steers only an agent that offers it, which also takes notes without a cancellation', async () => {
  expect((await startMockTurn()).session.steer).toBeUndefined()
  const outcomes = ['injected', 'promptRequired', 'failed', 'injected']
  const responses = { '_session/steering': () => ({ result: { outcome: outcomes.shift() } }) }
  const { mock, session, turn } = await startMockTurn({ initialization: STEERING, responses })
  expect(await session.steer({ id: 'first', text: 'Left.' })).toBe(true)
  expect(await session.steer({ id: 'second', text: 'Right.' })).toBe(false)
  await expect(session.steer({ id: 'third', text: 'Up.' })).rejects.toThrow('"failed"')

  mock.requestPermission('a', COMMAND)
  session.respond((await turn.waitForEvent('approval')).requestId, { decision: 'deny', message: 'Use pnpm.' })
  await expect.poll(() => mock.listParams('_session/steering')[3]?.prompt[0].text).toContain('Use pnpm.')
  await finishTurn(mock, turn)
  expect(mock.listParams('session/cancel')).toEqual([])
  expect(turn.listEvents('receipt').map(({ promptId }) => promptId)).toEqual(['first', turn.promptId])
  expect(await session.steer({ id: 'late', text: 'Down.' })).toBe(false)
})

it('repeats a cancellation that preceded the first output, and cancels later permission requests', async () => {
  const { mock, session, turn } = await startMockTurn()
  await session.interrupt()
  mock.requestPermission('a', COMMAND)
  expect(await mock.waitForOutcome('a')).toEqual({ outcome: 'cancelled' })
  expect(mock.listParams('session/cancel')).toHaveLength(2)
  expect(await finishTurn(mock, turn, { error: { code: -32603, message: 'Aborted' } })).toMatchObject({
    status: 'interrupted',
  })
  expect(turn.listEvents('approval')).toEqual([])
})

it('refuses a prompt after the process has exited', async () => {
  const { mock, agent, turn } = await startMockTurn()
  mock.stdout.end()
  await agent.ended
  expect(turn.listEvents('turn_end')).toEqual([])
  await expect(agent.startTurn('Again.')).rejects.toMatchObject({ failure: { isPromptUnread: true } })
})

it('counts cached tokens once, and a cumulative cost once across a restart', async () => {
  const service = await startAcpService()
  async function measureTurn(amount, usage, resumeId) {
    const { mock, turn } = await startMockTurn(
      { capabilities: { loadSession: true } },
      { agent: 'cursor', service, resumeId },
    )
    mock.sendUpdate('usage_update', { used: 10, size: 100, cost: { amount, currency: 'USD' } })
    await finishTurn(mock, turn, { result: { stopReason: 'end_turn', usage } })
    return Object.assign({}, ...turn.listEvents('usage').map((event) => event.usage))
  }
  const counts = { inputTokens: 50, outputTokens: 5, cachedReadTokens: 20 }
  expect(await measureTurn(0.5, { ...counts, totalTokens: 75 })).toEqual({
    inputTokens: 70,
    outputTokens: 5,
    costUsd: 0.5,
    context: { usedTokens: 10, maxTokens: 100 },
  })
  await service.restart()
  expect(await measureTurn(0.75, { ...counts, totalTokens: 55 }, SESSION_ID)).toMatchObject({
    inputTokens: 50,
    costUsd: 0.25,
  })
})
