import { appendFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it, onTestFinished, vi } from 'vitest'
import { terminalAdapter } from '../../../plugins/agents/claude-code/terminal/adapter.ts'
import { createTempDirectory } from '../../support/directories.js'
import { createSubdirectory } from '../../support/owner-shell.js'
import { formatRecords, writeClaudeSession } from '../../support/session-files.js'

it("ends a Claude Code terminal's item that started before a restart of the service", async () => {
  const home = createTempDirectory()
  vi.stubEnv('CLAUDE_CONFIG_DIR', home)
  onTestFinished(() => void vi.unstubAllEnvs())
  const { sessionId, path: transcriptPath } = writeClaudeSession(home, '/app', ['Hello'])
  const session = { pid: process.pid, sessionId, cwd: '/app', entrypoint: 'cli', status: 'busy' }
  writeFileSync(join(createSubdirectory(home, 'sessions'), `${process.pid}.json`), JSON.stringify(session))

  /** Appends one row under a new connection, and returns the item update that it causes. */
  async function observeRow(type, block) {
    const connection = await terminalAdapter.connect(sessionId)
    onTestFinished(connection.close)
    const items = []
    connection.start(({ item }) => item && items.push(item))
    appendFileSync(transcriptPath, formatRecords([{ type, message: { content: [block] } }]))
    await expect.poll(() => items).toHaveLength(1)
    connection.close()
    return items[0]
  }

  const { id } = await observeRow('assistant', { type: 'tool_use', id: 'a', name: 'Bash', input: { command: 'make' } })
  const update = await observeRow('user', { type: 'tool_result', tool_use_id: 'a', content: 'Built.' })
  expect(update).toEqual({ id, status: 'completed', output: 'Built.' })
})
