// Keeps the set of servers in sync with the config file, and registers their tools.
import { isDeepStrictEqual } from 'node:util'
import { BackchannelError, type PluginContext } from '../../../kernel/index.ts'
import { AgentInstructions, AgentTools, type AgentTool, type BridgeStatus } from '../../contracts/index.ts'
import type { BridgeConfig } from './config.ts'
import { isPerProject } from './launch.ts'
import { allocateToolName } from './names.ts'
import { INSTRUCTIONS } from './results.ts'
import { createServer, type UpstreamServer, type ServerDependencies } from './server.ts'
import { createBridgedTool, listExposedTools } from './tools.ts'

export interface ServerRegistry {
  getStatus(): BridgeStatus
  /** Returns `undefined` if `tool` is not a bridged tool. */
  findServer(tool: AgentTool): UpstreamServer | undefined
  /** Starts, replaces and stops servers to match the config file, without waiting for them. */
  syncWithConfig(): void
  restart(name: string): void
  stop(): Promise<unknown>
}

export function createServerRegistry(
  ctx: PluginContext<BridgeConfig>,
  sharedDependencies: Pick<ServerDependencies, 'clock' | 'programs' | 'store' | 'projectResolver' | 'onChange'>,
): ServerRegistry {
  const dependencies = { ...sharedDependencies, log: ctx.log, config: ctx.kernel.config, onTools: registerAllTools }
  let servers: UpstreamServer[] = []
  let toolNamesByServer = new Map<UpstreamServer, string[]>()
  const serversByTool = new WeakMap<AgentTool, UpstreamServer>()
  let disposers: (() => void)[] = []
  let pendingStops: Promise<unknown> = Promise.resolve()

  /** Re-registers all tools in config order, so that name conflicts resolve independently of start order. */
  function registerAllTools(): void {
    for (const dispose of disposers) dispose()
    disposers = servers.some(({ entry }) => !entry.disabled) ? [ctx.add(AgentInstructions, INSTRUCTIONS)] : []
    toolNamesByServer = new Map(servers.map((server) => [server, registerServerTools(server)]))
    sharedDependencies.onChange()
  }

  function registerServerTools(server: UpstreamServer): string[] {
    return listExposedTools(server).map((tool) => {
      const nameParts = { server: server.name, prefix: server.entry.prefix, tool: tool.name }
      const name = allocateToolName(nameParts, (candidate) => !!ctx.find(AgentTools, candidate))
      const bridgedTool = createBridgedTool(server, tool, name)
      serversByTool.set(bridgedTool, server)
      disposers.push(ctx.add(AgentTools, bridgedTool))
      return name
    })
  }

  function syncWithConfig(nameToRestart?: string): void {
    const previousServers = servers
    servers = Object.entries(ctx.config.mcpServers).map(([name, entry]) => {
      const unchangedServer = previousServers.find(
        (server) => server.name === name && isDeepStrictEqual(server.entry, entry),
      )
      return unchangedServer && name !== nameToRestart ? unchangedServer : createServer(name, entry, dependencies)
    })
    if (
      servers.length === previousServers.length &&
      servers.every((server, index) => server === previousServers[index])
    )
      return
    const stops = previousServers.filter((server) => !servers.includes(server)).map((server) => server.stop())
    pendingStops = Promise.all([pendingStops, ...stops])
    registerAllTools()
    // The previous process may hold a port or a lock until it exits.
    for (const server of servers) if (!previousServers.includes(server)) void pendingStops.then(server.start)
  }

  return {
    syncWithConfig: () => syncWithConfig(),
    findServer: (tool) => serversByTool.get(tool),
    getStatus: () => ({
      servers: servers.map((server) => ({
        name: server.name,
        isDisabled: !!server.entry.disabled,
        isPerProject: isPerProject(server.entry),
        tools: toolNamesByServer.get(server) ?? [],
        instances: server.listInstances(),
      })),
    }),
    restart(name) {
      if (servers.some((server) => server.name === name)) return syncWithConfig(name)
      throw new BackchannelError('not_found', 'unknown_server', `There is no "${name.slice(0, 80)}" in mcpServers.`)
    },
    stop: () => Promise.all([pendingStops, ...servers.map((server) => server.stop())]),
  }
}
