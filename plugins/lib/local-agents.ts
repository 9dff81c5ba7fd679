import type { Kernel } from '../../kernel/index.ts'
import type { AcpAgent, AgentPlugin, LocalAgent, RemoteAgent } from '../contracts/index.ts'

type PluginSource = Pick<Kernel, 'plugins' | 'status'>

/** The plugins that are not off, dormant or failed, in plugin order. */
function listActivePlugins(kernel: PluginSource): AgentPlugin[] {
  const inactivePlugins = kernel.status().filter(({ state }) => state === 'dormant' || state === 'failed')
  return kernel.plugins.filter((plugin) => !inactivePlugins.some(({ name }) => name === plugin.name))
}

export const listLocalAgents = (kernel: PluginSource): LocalAgent[] =>
  listActivePlugins(kernel).flatMap(({ localAgent }) => localAgent ?? [])

export const listRemoteAgents = (kernel: PluginSource): RemoteAgent[] =>
  listActivePlugins(kernel).flatMap(({ remoteAgent }) => remoteAgent ?? [])

export const listAcpAgents = (kernel: PluginSource): AcpAgent[] =>
  listActivePlugins(kernel).flatMap(({ acpAgent }) => acpAgent ?? [])

/**
 * Maps each variable that ties this process to an agent's session to `undefined`. A child that inherited them would be
 * identified as part of that session.
 */
export function buildSessionVariableOverrides(kernel: PluginSource): Record<string, undefined> {
  const patterns = listLocalAgents(kernel).flatMap(({ sessionVariablePattern }) => sessionVariablePattern ?? [])
  const names = Object.keys(process.env).filter((name) => patterns.some((pattern) => name.search(pattern) >= 0))
  return Object.fromEntries(names.map((name) => [name, undefined]))
}
