import { chmodSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { expect, onTestFinished, vi } from 'vitest'
import { createTempDirectory } from '../../support/directories.js'

export function stubEnvironment(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value)
  onTestFinished(vi.unstubAllEnvs)
}

/** Puts the shell script `source` first on PATH as `name`. */
export function installProgram(name, source) {
  const directory = createTempDirectory({ [name]: source })
  chmodSync(join(directory, name), 0o755)
  stubEnvironment({ PATH: directory + delimiter + process.env.PATH })
}

/** An entry of `commandAgents` that runs `script` in a shell, after it has read its prompt. */
export const createShellAgent = (script, entry) => ({ start: ['sh', '-c', `cat >/dev/null; ${script}`], ...entry })

/** Creates a chat with `agent`, sends one message, and waits for the agent's answer or a warning. */
export async function runAgent(service, agent, options) {
  const chat = service.chatWith((await service.act('chat.create', { agent, ...options })).chatId)
  await chat.steer('Go')
  await expect.poll(async () => (await chat.messages()).length).toBeGreaterThan(1)
  return { chat, reply: (await chat.messages())[1] }
}
