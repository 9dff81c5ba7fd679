import { appendFileSync, mkdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { createHistory } from '../../plugins/agents/acp/history.ts'
import { history as claudeHistory } from '../../plugins/agents/claude-code/history.ts'
import { history as codexHistory } from '../../plugins/agents/codex/history.ts'
import * as recent from '../../plugins/agents/driver-command/adoption/recent-messages.ts'
import { findStringField } from '../../plugins/lib/session-records.ts'
import { groupSessions } from '../../ui/features/terminals/session-groups.ts'
import { createMockAgent } from '../support/acp.js'
import { createTempDirectory } from '../support/directories.js'
import {
  createClaudeRecord,
  formatRecords,
  writeClaudeSession,
  writeCodexIndex,
  writeCodexSession,
} from '../support/session-files.js'

function createReader(history, variableName) {
  const home = createTempDirectory()
  const context = { environment: { [variableName]: home } }
  return {
    home,
    listTitles: async () => (await history.listSessions(context)).map(({ title }) => title).sort(),
    readTexts: async (session) => (await history.readMessages(session, context)).map(({ text }) => text),
  }
}

it.each([
  ['Claude Code', claudeHistory, 'CLAUDE_CONFIG_DIR', writeClaudeSession],
  ['Codex', codexHistory, 'CODEX_HOME', writeCodexSession],
])('%s: reads huge and damaged files, and omits unreadable ones', async (_, history, variableName, writeSession) => {
  const { home, listTitles, readTexts } = createReader(history, variableName)
  expect(await listTitles()).toEqual([])
  const createSession = (title) => writeSession(home, '/app', [title, 'Done'])

  const damagedSession = createSession('Damaged')
  appendFileSync(damagedSession.path, 'null\n{"type":"user","message":7}\n\xff{"UserMessage"\n{"type":"user","mess')
  const hugeSession = createSession('Huge')
  // A sparse file, whose middle is one line of 5 GiB.
  truncateSync(hugeSession.path, 5 * 2 ** 30)
  const item = { type: 'event_msg', payload: { type: 'user_message', message: 'Last' } }
  appendFileSync(hugeSession.path, `\n${formatRecords([createClaudeRecord('user', 'Last'), item])}`)
  writeFileSync(createSession('Empty').path, '')
  writeFileSync(createSession('Binary').path, Buffer.alloc(5000, 0xfe))
  const { path } = createSession('Directory')
  rmSync(path)
  mkdirSync(path)

  expect(await listTitles()).toEqual(['Damaged', 'Huge'])
  expect(await readTexts(damagedSession)).toEqual(['Damaged', 'Done'])
  expect(await readTexts(hugeSession)).toEqual(['Last'])
  rmSync(hugeSession.path)
  expect(await listTitles()).toEqual(['Damaged'])
})

it("prefers Claude Code's titles, and omits the messages that it generates", async () => {
  const { home, listTitles, readTexts } = createReader(claudeHistory, 'CLAUDE_CONFIG_DIR')
  const session = writeClaudeSession(home, '/app', [
    '<command-name>/model</command-name>',
    'Set',
    'Fix\nthe \x1b build',
  ])
  expect(await listTitles()).toEqual(['Fix the build'])
  const records = [
    { type: 'custom-title', customTitle: 'Mine' },
    { type: 'ai-title', aiTitle: 'Generated' },
    createClaudeRecord('user', [{ type: 'tool_result', content: 'output' }]),
    createClaudeRecord('user', 'Reminder', { isMeta: true }),
    createClaudeRecord('assistant', 'Subagent', { isSidechain: true }),
  ]
  appendFileSync(session.path, formatRecords(records))
  expect(await listTitles()).toEqual(['Mine'])
  expect(await readTexts(session)).toEqual(['Set', 'Fix\nthe \x1b build'])
})

it('keeps the reply of a Claude Code turn that a woken turn follows', async () => {
  const context = { environment: { CLAUDE_CONFIG_DIR: createTempDirectory() } }
  const session = writeClaudeSession(context.environment.CLAUDE_CONFIG_DIR, '/app', ['Question', 'Remark'])
  const createReply = (content) => ({ type: 'assistant', message: { content, stop_reason: 'end_turn' } })
  const wake = createClaudeRecord('user', '<task-notification>')
  appendFileSync(session.path, formatRecords([createReply('Answer'), wake, createReply('Woken')]))
  await claudeHistory.listSessions(context)
  const messages = recent.selectRecentMessages(await claudeHistory.readMessages(session, context), Date.now())
  expect(messages.map(({ text }) => text)).toEqual(['Question', 'Answer', 'Woken'])
})

it("prefers a Codex thread's name, and omits subagents", async () => {
  const { home, listTitles } = createReader(codexHistory, 'CODEX_HOME')
  const { sessionId: id } = writeCodexSession(home, '/app', ['Named'])
  writeCodexSession(home, '/app', ['Late prompt'], { paddingLength: 200_000 })
  writeCodexSession(home, '/app', ['Subagent'], { source: { subagent: 'review' } })
  const names = ['Old', 'New'].map((name) => ({ id, thread_name: name }))
  writeFileSync(join(home, 'session_index.jsonl'), formatRecords(names))
  expect(await listTitles()).toEqual(['Late prompt', 'New'])
})

it("takes a first prompt from Codex's newest index, and from the file if that does not have it", async () => {
  const { home, listTitles } = createReader(codexHistory, 'CODEX_HOME')
  const [indexed, blank, gone] = ['In the file', 'Blank', 'Gone', 'Absent'].map((prompt) =>
    writeCodexSession(home, '/app', [prompt]),
  )
  rmSync(gone.path)
  writeCodexIndex(home, [[indexed, 'Outdated']], 9)
  writeCodexIndex(
    home,
    [
      [indexed, 'In the\nindex'],
      [blank, ''],
      [gone, 'Gone'],
      [writeCodexSession(home, '/app', ['Subagent'], { source: { subagent: 'review' } }), 'Subagent'],
    ],
    10,
  )
  expect(await listTitles()).toEqual(['Absent', 'Blank', 'In the index'])

  writeFileSync(join(home, 'state_10.sqlite'), Buffer.alloc(5000, 0xfe))
  appendFileSync(indexed.path, '\n')
  expect(await listTitles()).toEqual(['Absent', 'Blank', 'In the file'])
})

it("reads every page of an ACP agent's sessions, and the replay of one", async () => {
  const history = createHistory({ title: 'Mock', args: [] })
  const createContext = (mock) => ({ withProcess: (query) => query({ spawn: mock.spawn, extraArgs: [] }) })
  const capabilities = { loadSession: true, sessionCapabilities: { list: {} } }
  const listPage = ({ cursor }) => ({
    result: { sessions: [{ sessionId: cursor ?? 'first', cwd: '/app', title: cursor }], nextCursor: 'second' },
  })
  const sessions = await history.listSessions(
    createContext(createMockAgent({ capabilities, responses: { 'session/list': listPage } })),
  )
  expect(sessions.map(({ title }) => title)).toEqual(['Untitled', 'second'])
  expect(await history.listSessions(createContext(createMockAgent()))).toEqual([])

  function replaySession() {
    mock.sendUpdate('user_message_chunk', { content: { type: 'text', text: 'Hello' } })
    for (const text of ['Hi ', 'there']) mock.sendText(text)
    return { result: {} }
  }
  const mock = createMockAgent({ capabilities, responses: { 'session/load': replaySession } })
  expect(await history.readMessages(sessions[0], createContext(mock))).toEqual([
    { role: 'user', text: 'Hello' },
    { role: 'agent', text: 'Hi there' },
  ])
})

it('finds a string field whatever the values contain', async () => {
  const text = fc.oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom('"cwd":"x"', '\\', '\\"'))
  await fc.assert(
    fc.property(text, text, (before, cwd) => {
      expect(findStringField(Buffer.from(JSON.stringify({ before, cwd })), 'cwd')).toBe(cwd)
    }),
    { seed: 1 },
  )
})

it('selects a bounded history in time order, with one reply for each turn', async () => {
  const message = fc.record({
    role: fc.constantFrom('user', 'agent'),
    text: fc.oneof(fc.string(), fc.constant('😀'.repeat(recent.MAX_MESSAGE_LENGTH))),
    at: fc.option(fc.double(), { nil: undefined }),
  })
  await fc.assert(
    fc.property(fc.array(message, { maxLength: 120, size: 'max' }), (messages) => {
      const selectedMessages = recent.selectRecentMessages(messages, 1000)
      expect(selectedMessages.length).toBeLessThanOrEqual(recent.MAX_MESSAGE_COUNT)
      for (const [index, { role, text, at }] of selectedMessages.entries()) {
        expect(text.isWellFormed() && text.length > 0 && text.length <= recent.MAX_MESSAGE_LENGTH).toBe(true)
        expect(Number.isInteger(at) && at <= (selectedMessages[index + 1]?.at ?? 1000)).toBe(true)
        expect([role, selectedMessages[index + 1]?.role]).not.toEqual(['agent', 'agent'])
      }
    }),
    { seed: 1, numRuns: 20 },
  )
})

it('groups sessions by project, and matches every word of a query', () => {
  const sessions = [
    { title: 'Fix login', project: 'app', directory: '/app/ui', updatedAt: 1 },
    { title: 'Fix docs', directory: '/notes', updatedAt: 2 },
  ].map((session) => ({ agent: 'codex', sessionId: session.title, ...session }))
  const listNames = (...args) => groupSessions(sessions, ...args).map(({ name }) => name)
  expect(listNames('')).toEqual(['/notes', 'app'])
  expect(listNames('', 'app')).toEqual(['app', '/notes'])
  expect(listNames('APP fix')).toEqual(['app'])
})
