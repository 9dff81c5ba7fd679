// One entry of `mcpServers`: its tools, and the instances that serve them.
import { dirname } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Kernel, Logger } from '../../../kernel/index.ts'
import type { BridgeInstance, Clock, Programs, ToolCall } from '../../contracts/index.ts'
import type { ServerEntry } from './config.ts'
import type { CallToolResult, Tool } from './connection.ts'
import { startInstance, type ServerInstance } from './instance.ts'
import { isPerProject, buildLaunchOptions, type LaunchOptions } from './launch.ts'
import type { ProjectLocation, ProjectResolver } from './projects.ts'
import { relayCall, createUnavailableError } from './relay.ts'
import { listEntrySecrets } from './secrets.ts'
import type { ToolCache } from './tool-cache.ts'

export interface UpstreamServer {
  name: string
  entry: ServerEntry
  getTools(): Tool[]
  listInstances(): BridgeInstance[]
  /** The secrets of the server's config entry. */
  listSecrets(): string[]
  start(): void
  callTool(tool: Tool, args: Record<string, unknown>, call: ToolCall): Promise<CallToolResult>
  stop(): Promise<void>
}

export interface ServerDependencies {
  clock: Clock
  programs: Programs
  log: Logger
  store: ToolCache
  projectResolver: ProjectResolver
  config: Kernel['config']
  onTools(): void
  onChange(): void
}

interface InstanceRecord {
  instance: ServerInstance
  project?: ProjectLocation
  pendingCallCount: number
  cancelIdleTimer?(): void
}

export function createServer(name: string, entry: ServerEntry, dependencies: ServerDependencies): UpstreamServer {
  const { clock, programs, log, store, projectResolver, config, onTools, onChange } = dependencies
  const rawEntry: unknown = Object(config.raw.mcpServers)[name]
  const needsProject = isPerProject(entry)
  const recordsByDirectory = new Map<string | undefined, InstanceRecord>()
  const pendingStops = new Set<Promise<void>>()
  let tools = entry.disabled ? [] : store.readTools(name, entry)
  let isStopped = !!entry.disabled

  function updateTools(newTools: Tool[]): void {
    if (isDeepStrictEqual(newTools, tools)) return
    tools = newTools
    onTools()
    store
      .writeTools(name, entry, newTools)
      .catch((err: unknown) => log.error({ err, server: name }, 'saving the tool list failed'))
  }

  function getLaunchOptions(project?: ProjectLocation): LaunchOptions {
    const referenceError = config.getReferenceError(['mcpServers', name])
    if (referenceError) throw new Error(referenceError)
    return buildLaunchOptions(entry, dirname(config.file), project?.directory, rawEntry)
  }

  function acquireInstance(project?: ProjectLocation): InstanceRecord {
    const record = recordsByDirectory.get(project?.directory) ?? {
      project,
      pendingCallCount: 0,
      instance: startInstance({
        clock,
        programs,
        getLaunchOptions: () => getLaunchOptions(project),
        logWarning: (errorMessage) => log.warn({ server: name, project: project?.name }, errorMessage),
        onTools: updateTools,
        onChange,
      }),
    }
    recordsByDirectory.set(project?.directory, record)
    record.cancelIdleTimer?.()
    return record
  }

  function stopInstance({ instance, project, cancelIdleTimer }: InstanceRecord): void {
    cancelIdleTimer?.()
    recordsByDirectory.delete(project?.directory)
    const pendingStop = instance.stop().finally(() => pendingStops.delete(pendingStop))
    pendingStops.add(pendingStop)
    onChange()
  }

  function startIdleTimer(record: InstanceRecord): void {
    if (!needsProject || record.pendingCallCount > 0 || isStopped) return
    record.cancelIdleTimer = clock.after(entry.idleMinutes * 60_000, () => {
      // A server without known tools stays running, because no call could restart it.
      if (tools.length === 0) startIdleTimer(record)
      else stopInstance(record)
    })
  }

  return {
    name,
    entry,
    getTools: () => tools,
    listSecrets: () => listEntrySecrets(entry, rawEntry),
    listInstances: () =>
      [...recordsByDirectory.values()].map(({ instance, project }) => ({
        project: project?.name,
        ...instance.getStatus(),
      })),
    start() {
      if (!isStopped) startIdleTimer(acquireInstance(needsProject ? projectResolver.resolveForDiscovery() : undefined))
    },

    async callTool(tool, args, call) {
      const project = needsProject ? await projectResolver.resolveForCall(call) : undefined
      if (isStopped) throw createUnavailableError(name)
      const record = acquireInstance(project)
      const { timeoutSeconds } = entry
      const isOnlyPendingCall = (): boolean => record.pendingCallCount === 1
      record.pendingCallCount++
      try {
        return await relayCall(clock, record.instance, {
          server: name,
          tool,
          args,
          call,
          timeoutSeconds,
          isOnlyPendingCall,
        })
      } finally {
        record.pendingCallCount--
        startIdleTimer(record)
      }
    },

    async stop() {
      isStopped = true
      recordsByDirectory.forEach(stopInstance)
      await Promise.all(pendingStops)
    },
  }
}
