// It imports no test library, so that the built service can load it by the config key `plugins`.
import { join } from 'node:path'
import { definePlugin } from '../../kernel/index.ts'
import { SessionAdapters } from '../../plugins/contracts/session-adapters.ts'
import { createSessionError } from '../../plugins/lib/session-error.ts'

const SCRIPT = join(import.meta.dirname, 'session-agent.js')

async function startAgent({ spawn, extraArgs }, request) {
  const { send, messages } = await spawn([SCRIPT, ...extraArgs])
  const iterator = messages[Symbol.asyncIterator]()
  send(request)
  const { value: response } = await iterator.next()
  if (!response) throw new Error('The program did not answer.')
  if (response.failure) throw createSessionError(response.failure)
  return { send, response, events: { [Symbol.asyncIterator]: () => iterator } }
}

/** A plugin whose adapter `scripted` runs session-agent.js. `overrides` replace members of each session. */
export function createSessionPlugin(overrides, adapterMembers) {
  const adapter = {
    name: 'scripted',
    title: 'Scripted',
    program: process.execPath,
    sessionKey: 'threadId',
    accessLevels: ['own', 'edit'].map((id) => ({ id, title: id, description: `The level ${id}.` })),
    signInHint: 'Run `scripted login`.',
    probe: async (options) => (await startAgent(options, { method: 'probe' })).response,
    ...adapterMembers,
    async open(options) {
      const { resumeId, access, model, grants, extraArgs, mcp } = options
      const request = { method: 'open', resumeId, access, model, grants, extraArgs, mcp }
      const { send, response, events } = await startAgent(options, request)
      return {
        id: response.id,
        events,
        sendPrompt: async (prompt) => send({ method: 'prompt', ...prompt }),
        runCommand: async (name, prompt) => send({ method: 'command', name, ...prompt }),
        async steer(prompt) {
          send({ method: 'steer', ...prompt })
          return true
        },
        async setAccess(level) {
          send({ method: 'setAccess', access: level })
          return 'now'
        },
        respond: (requestId, decision) => send({ method: 'respond', ...decision }),
        interrupt: async () => send({ method: 'interrupt' }),
        close: async () => {},
        ...overrides,
      }
    },
  }
  return definePlugin({ name: 'scripted-session', setup: (ctx) => void ctx.add(SessionAdapters, adapter) })
}

export default createSessionPlugin()
