// Finds the service, and starts it if it is not running.
import { spawn } from 'node:child_process'
import { mkdir, open, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { ALREADY_RUNNING_MESSAGE, type CommandContext } from '../../../contracts/index.ts'
import { buildServiceEnvironment } from '../../../lib/child-environment.ts'
import { buildCliArgv } from '../../../lib/installation.ts'
import { buildSessionVariableOverrides } from '../../../lib/local-agents.ts'
import type { McpEndpoint } from './http.ts'

/** How long to wait for a service that another process is restarting, or has started concurrently. */
const RESTART_GRACE_MS = 3000
const START_TIMEOUT_MS = 25_000
const POLL_INTERVAL_MS = 50

export interface ServiceLocator {
  /** The result is cached for all requests, until one passes it as `staleEndpoint`. */
  getEndpoint(staleEndpoint?: McpEndpoint): Promise<McpEndpoint>
}

export function createServiceLocator(cli: CommandContext): ServiceLocator {
  const { home } = cli.kernel
  const logFile = join(home, 'service.log')
  // Resolved now, since an upgrade of Node may remove `process.execPath` while this process runs.
  const [program, ...args] = buildCliArgv(cli.kernel, 'serve')

  async function pollForEndpoint(getDeadline: () => number): Promise<McpEndpoint | undefined> {
    while (true) {
      const endpoint = await cli.reach('agent').catch(() => undefined)
      if (endpoint) return { url: `${endpoint.origin}/mcp`, token: endpoint.token }
      if (Date.now() >= getDeadline()) return undefined
      await sleep(POLL_INTERVAL_MS)
    }
  }

  async function startService(startDeadline = Date.now() + START_TIMEOUT_MS): Promise<McpEndpoint> {
    await mkdir(home, { recursive: true, mode: 0o700 })
    const log = await open(logFile, 'a', 0o600)
    const { size: initialLogSize } = await log.stat()
    const env = buildServiceEnvironment({ ...buildSessionVariableOverrides(cli.kernel), BACKCHANNEL_HOME: home })
    let deadline = startDeadline
    // Only stderr is logged, because stdout contains the owner token.
    spawn(program, args, { cwd: home, env, detached: true, windowsHide: true, stdio: ['ignore', 'ignore', log.fd] })
      .on('error', () => (deadline = 0))
      .on('exit', () => (deadline = Date.now() + RESTART_GRACE_MS))
      .unref()
    await log.close()
    const endpoint = await pollForEndpoint(() => deadline)
    if (endpoint) return endpoint
    const lastLogLine = (await readFile(logFile)).subarray(initialLogSize).toString().trim().split('\n').at(-1)
    // The process that holds the lock may still be starting or stopping.
    if (lastLogLine?.startsWith(ALREADY_RUNNING_MESSAGE) && Date.now() < startDeadline)
      return startService(startDeadline)
    throw new Error(`Backchannel did not start. ${lastLogLine} (See ${logFile}.)`)
  }

  async function findOrStartService(graceMs: number): Promise<McpEndpoint> {
    const deadline = Date.now() + graceMs
    return (await pollForEndpoint(() => deadline)) ?? startService()
  }

  let cachedEndpoint: McpEndpoint | undefined
  let pendingLookup: Promise<McpEndpoint> | undefined
  return {
    async getEndpoint(staleEndpoint) {
      const url = process.env.BACKCHANNEL_MCP_URL
      if (url && URL.parse(url)?.protocol !== 'http:') throw new Error('BACKCHANNEL_MCP_URL is not an http:// URL.')
      // `url` belongs to the service that started the agent, so this process must not start another.
      if (url) return staleEndpoint ? sleep(RESTART_GRACE_MS, { url }) : { url }
      if (staleEndpoint === cachedEndpoint) cachedEndpoint = undefined
      if (cachedEndpoint) return cachedEndpoint
      pendingLookup ??= findOrStartService(staleEndpoint ? RESTART_GRACE_MS : 0).finally(() => {
        pendingLookup = undefined
      })
      cachedEndpoint = await pendingLookup
      return cachedEndpoint
    },
  }
}
