import { join } from 'node:path'
import { execaSync } from 'execa'
import { expect } from 'vitest'
import { startService } from '../../support/service.js'

export const buildUpstreamConfig = ({ args = [], ...entry } = {}) => ({
  command: process.execPath,
  args: [join(import.meta.dirname, 'upstream.js'), ...args],
  ...entry,
})

export const getServerStatus = async (service, name = 'up') =>
  (await service.act('bridge.status')).servers.find((server) => server.name === name)

export const waitForServerState = (service, state, name) =>
  expect
    .poll(async () => (await getServerStatus(service, name))?.instances.map((instance) => instance.state))
    .toContain(state)

/** Starts a service with the server `up`, waits until that is running, and opens a chat. */
export async function startBridge(entry = buildUpstreamConfig(), config = {}) {
  const service = await startService({ config: { ...config, mcpServers: { up: entry, ...config.mcpServers } } })
  await waitForServerState(service, 'running')
  return { service, chat: await service.openChat() }
}

/** Returns false for a zombie process too. */
export const isAlive = (pid) => /^[^Z]/.test(execaSync({ reject: false })`ps -o stat= -p ${pid}`.stdout.trim())

/** Runs a plugin's `doctor` check, as the command would. */
export const getFindings = (plugin, { kernel, act }) => plugin.checks[0].run({ kernel, act })
export const rejectAsNotRunning = () => Promise.reject(new Error('not running'))
