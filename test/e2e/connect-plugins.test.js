import { join } from 'node:path'
import { expect, it } from 'vitest'
import { runAgent } from '../integration/driver-command/support.js'
import { startBuiltService } from '../support/built.js'
import { createTempDirectory } from '../support/directories.js'
import { createOwnerShell } from '../support/owner-shell.js'

const PLUGIN_SOURCE = `
  import { defineAgentPlugin, SessionAdapters } from 'backchannel/contracts'
  export default defineAgentPlugin({
    name: 'acme',
    localAgent: {
      name: 'acme',
      title: 'Acme',
      client: {
        connect: async () => [{ text: 'Acme is configured.' }],
        disconnect: async () => {},
        getState: async () => ({ kind: 'notConnected' }),
      },
    },
    setup: (ctx) => void ctx.add(SessionAdapters, {
      name: 'acme',
      title: 'Acme',
      program: 'sh',
      accessLevels: [{ id: 'own', title: 'Its own settings', description: 'It has no tools.' }],
      signInHint: 'It needs no account.',
      async open({ spawn }) {
        const child = await spawn(['-c', 'read prompt; echo "$0"; cat >/dev/null', '{"answer":42}'])
        async function* readEvents() {
          for await (const { answer } of child.messages) yield { type: 'turn_end', status: 'completed', reply: 'Parsed ' + answer }
        }
        return { id: 'one', events: readEvents(), sendPrompt: async (prompt) => child.send(prompt), async close() {} }
      },
    }),
  })`

const writePlugin = () => join(createTempDirectory({ 'acme.mjs': PLUGIN_SOURCE }), 'acme.mjs')

it("finds a third party's agent in connect and doctor, with driver-command disabled", async () => {
  const owner = createOwnerShell(undefined, { plugins: { acme: writePlugin(), 'driver-command': false } })
  expect((await owner.run(['connect', 'acme'])).stdout).toContain('Acme is configured.')
  const { findings } = JSON.parse((await owner.run(['doctor', '--json'])).stdout)
  expect(findings.filter(({ check }) => check === 'clients')).toMatchObject([
    { text: 'Acme is installed, but not connected.', remedy: expect.stringContaining('connect acme') },
  ])
})

it("starts a third party's agent, with connect disabled", async () => {
  const service = await startBuiltService({ plugins: { acme: writePlugin(), connect: false } })
  expect((await runAgent(service, 'acme')).reply.text).toBe('Parsed 42')
})

it('omits the agent of a disabled plugin', async () => {
  const owner = createOwnerShell(undefined, { plugins: { codex: false } })
  expect((await owner.run(['connect', 'codex'])).stderr).toContain('Choose from: claude, cursor, chatgpt.')
  expect((await owner.run(['doctor'])).stdout).toContain('No Claude Code or Cursor is installed here.')
})
