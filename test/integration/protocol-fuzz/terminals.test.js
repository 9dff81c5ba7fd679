// The readers of agents that run in a terminal get damaged input, and must still report what follows it.
import { appendFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, it, onTestFinished, vi } from 'vitest'
import { terminalAdapter } from '../../../plugins/agents/claude-code/terminal/adapter.ts'
import { getTerminalState, readSessionFile } from '../../../plugins/agents/claude-code/terminal/session-file.ts'
import { createThreadObserver } from '../../../plugins/agents/codex/terminal/thread-observer.ts'
import { createTempDirectory } from '../../support/directories.js'
import { mutateMessages } from '../../support/mutations.js'
import { createSubdirectory } from '../../support/owner-shell.js'
import { formatRecords, writeClaudeSession } from '../../support/session-files.js'
import { CLAUDE, CODEX } from './transcripts.js'

it("Claude Code: damaged transcript rows and session files do not end a terminal's timeline", async () => {
  const home = createTempDirectory()
  vi.stubEnv('CLAUDE_CONFIG_DIR', home)
  onTestFinished(() => void vi.unstubAllEnvs())
  const { pid } = process
  const { sessionId, path: transcriptPath } = writeClaudeSession(home, '/app', ['Hello'])
  const sessionPath = join(createSubdirectory(home, 'sessions'), `${pid}.json`)
  const session = { pid, sessionId, cwd: '/app', entrypoint: 'cli', status: 'waiting', waitingFor: 'permission prompt' }
  const sessionProperty = fc.property(mutateMessages([session]), (files) => {
    writeFileSync(sessionPath, formatRecords(files))
    const file = readSessionFile(pid)
    if (!file) return
    expect(file).toMatchObject({ pid, sessionId: expect.any(String), cwd: expect.any(String) })
    expect(['prompting', 'idle']).toContain(getTerminalState(file))
  })
  await fc.assert(sessionProperty)

  writeFileSync(sessionPath, JSON.stringify(session))
  const connection = await terminalAdapter.connect(sessionId)
  onTestFinished(connection.close)
  const outputs = []
  connection.start(({ item }) => outputs.push(item?.output))
  const rows = CLAUDE.steps.filter(({ type }) => type === 'user' || type === 'assistant')
  const lastRow = { type: 'assistant', message: { content: [{ type: 'text', text: 'Last' }] } }
  await fc.assert(
    fc.property(mutateMessages(rows), (damaged) => appendFileSync(transcriptPath, formatRecords(damaged))),
  )
  appendFileSync(transcriptPath, formatRecords([lastRow]))
  await expect.poll(() => outputs.at(-1)).toBe('Last')
})

it("Codex: damaged messages of the daemon change no terminal's state and decide no approval", async () => {
  const property = fc.asyncProperty(mutateMessages([...CODEX.steps, CODEX.endings.completed]), async (messages) => {
    const thread = { id: 'main', cwd: '/', status: { type: 'active' } }
    const client = { sendRequest: async () => ({ thread }), sendResult: vi.fn() }
    const observer = createThreadObserver(client, thread)
    const events = []
    observer.start((event) => events.push(event))
    // The adapter too ignores a message for which the observer throws.
    await Promise.allSettled(messages.map(async (message) => observer.handleMessage(message)))
    expect(client.sendResult).not.toHaveBeenCalled()
    observer.setStatus('main', { type: 'idle' })
    const listValues = (type, name) =>
      new Set(events.filter((event) => event.type === type).map((event) => event[name]))
    expect([...listValues('state', 'state')]).toEqual(['running', 'idle'])
    expect(listValues('approval_withdrawn', 'requestId').isSubsetOf(listValues('approval', 'requestId'))).toBe(true)
  })
  await fc.assert(property)
})
