// The readers of JSON lines, session files and a terminal's permission hooks get damaged input.
import { readFileSync, writeFileSync } from 'node:fs'
import { PassThrough, Readable } from 'node:stream'
import * as fc from 'fast-check'
import { expect, it, vi } from 'vitest'
import { createHistory } from '../../../plugins/agents/acp/history.ts'
import { history as claudeHistory } from '../../../plugins/agents/claude-code/history.ts'
import { createPermissionHooks } from '../../../plugins/agents/claude-code/terminal/permission-hooks.ts'
import { history as codexHistory } from '../../../plugins/agents/codex/history.ts'
import { createJsonProcess } from '../../../plugins/lib/json-process.ts'
import { createMockAgent } from '../../support/acp.js'
import { createTempDirectory } from '../../support/directories.js'
import { mutateMessages } from '../../support/mutations.js'
import { formatRecords, writeClaudeSession, writeCodexSession } from '../../support/session-files.js'
import { CLAUDE } from './transcripts.js'

const RUN_OPTIONS = { numRuns: 100 }

function expectStringFields(records, fieldNames) {
  for (const record of records) for (const name of fieldNames) expect(record[name]).toBeTypeOf('string')
}

it('JSON lines: yields each intact message between truncated lines and noise', async () => {
  const lineArbitrary = fc.record({
    message: fc.constantFrom(...CLAUDE.steps),
    truncatedLength: fc.nat(),
    noise: fc.uint8Array(),
  })
  const property = fc.asyncProperty(fc.array(lineArbitrary), async (lines) => {
    const chunks = lines.flatMap(({ message, truncatedLength, noise }) => {
      const json = JSON.stringify(message)
      return [
        `${json.slice(0, truncatedLength % json.length)}\n`,
        '#',
        noise.filter((byte) => byte !== 10),
        `\n${json}\n`,
      ]
    })
    const { messages } = createJsonProcess(new PassThrough(), Readable.from(chunks.map((chunk) => Buffer.from(chunk))))
    expect(await Array.fromAsync(messages)).toEqual(lines.map(({ message }) => message))
  })
  await fc.assert(property, RUN_OPTIONS)
})

it.each([
  ['Claude Code', claudeHistory, 'CLAUDE_CONFIG_DIR', writeClaudeSession],
  ['Codex', codexHistory, 'CODEX_HOME', writeCodexSession],
])(
  '%s: a damaged session file is read or omitted, and hides no other',
  async (_, history, variableName, writeSession) => {
    const home = createTempDirectory()
    const context = { environment: { [variableName]: home } }
    writeSession(home, '/app', ['Intact'])
    const { path } = writeSession(home, '/app', ['First', 'Reply', 'Second', 'Reply'])
    const records = readFileSync(path, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
    const property = fc.asyncProperty(mutateMessages(records), fc.nat(50), async (damagedRecords, missingLength) => {
      writeFileSync(path, formatRecords(damagedRecords).slice(0, -missingLength || undefined))
      const sessions = await history.listSessions(context)
      expect(sessions.map(({ title }) => title)).toContain('Intact')
      expectStringFields(sessions, ['sessionId', 'title', 'directory'])
      for (const session of sessions) expectStringFields(await history.readMessages(session, context), ['role', 'text'])
    })
    await fc.assert(property, RUN_OPTIONS)
  },
)

it('ACP: a damaged entry of session/list hides no other, and a damaged replay is read', async () => {
  // The SDK prints each invalid message.
  vi.spyOn(console, 'error').mockImplementation(() => {})
  const history = createHistory({ title: 'Mock', args: [] })
  const capabilities = { loadSession: true, sessionCapabilities: { list: {} } }
  const entry = { sessionId: 'intact', cwd: '/app', title: 'Title', updatedAt: '2026-01-01T00:00:00Z' }
  const updates = ['user_message_chunk', 'agent_message_chunk', 'agent_message_chunk'].map((sessionUpdate) => ({
    sessionUpdate,
    messageId: 'message',
    content: { type: 'text', text: 'Text' },
  }))
  const entriesArbitrary = mutateMessages([[entry], [entry]]).map((lists) => lists.flat())
  const property = fc.asyncProperty(entriesArbitrary, mutateMessages(updates), async (entries, damagedUpdates) => {
    function withProcess(query) {
      function replaySession() {
        for (const update of damagedUpdates) mock.sendUpdate(update.sessionUpdate, update)
        return { result: {} }
      }
      const responses = { 'session/list': { result: { sessions: [...entries, entry] } }, 'session/load': replaySession }
      const mock = createMockAgent({ capabilities, responses })
      return query({ spawn: mock.spawn, extraArgs: [] })
    }
    const sessions = await history.listSessions({ withProcess })
    expect(sessions.at(-1).sessionId).toBe('intact')
    expectStringFields(sessions, ['sessionId', 'title', 'directory'])
    expectStringFields(await history.readMessages(sessions.at(-1), { withProcess }), ['role', 'text'])
  })
  await fc.assert(property, RUN_OPTIONS)
})

it('a damaged permission hook is rejected or answered, and is allowed only by the owner', async () => {
  const inputs = [
    {
      tool_name: 'Bash',
      tool_input: { command: 'ls', description: 'Lists files' },
      permission_suggestions: [
        { type: 'addRules', behavior: 'allow', rules: [{ toolName: 'Bash', ruleContent: 'ls' }] },
      ],
    },
    { tool_name: 'Write', tool_input: { file_path: '/missing/a.txt', content: 'a' } },
    { tool_name: 'AskUserQuestion', tool_input: { questions: [{ question: 'Which?', options: [{ label: 'A' }] }] } },
  ]
  const decisionArbitrary = fc.constantFrom('allow', 'allow_for_chat', 'deny')
  const property = fc.asyncProperty(mutateMessages(inputs), decisionArbitrary, async (damagedInputs, decision) => {
    const requestIds = []
    const hooks = createPermissionHooks('/', ({ type, requestId }) => type === 'approval' && requestIds.push(requestId))
    hooks.setPrompting(true)
    const outputs = Promise.allSettled(
      damagedInputs.map(async (input) => hooks.handleHook(input, new AbortController().signal)),
    )
    for (const requestId of requestIds) hooks.respond(requestId, { decision })
    const behaviors = (await outputs).flatMap(({ value }) => value?.hookSpecificOutput.decision.behavior ?? [])
    expect(behaviors).toEqual(requestIds.map(() => (decision === 'deny' ? 'deny' : 'allow')))
  })
  await fc.assert(property, RUN_OPTIONS)
})
