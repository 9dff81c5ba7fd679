import type { Kernel } from '../../../kernel/index.ts'
import type { AcpAgent } from '../../contracts/index.ts'
import { listAcpAgents } from '../../lib/local-agents.ts'
import { expandTilde, resolveProgramPath } from '../../lib/paths.ts'
import type { AcpEntry } from './config.ts'

export interface ConfiguredAgent extends AcpAgent {
  /** The agent has an entry in `acpAgents`. */
  isConfigured?: boolean
  env?: AcpEntry['env']
}

/** The plugins' agents, then the other `entries`. An entry for a plugin's agent changes only how that is started. */
export function listConfiguredAgents(kernel: Kernel, entries: Record<string, AcpEntry>): ConfiguredAgent[] {
  const agents = new Map<string, ConfiguredAgent>(listAcpAgents(kernel).map((agent) => [agent.name, agent]))
  for (const [name, { command, args, env }] of Object.entries(entries)) {
    const agent = agents.get(name) ?? {
      name,
      title: name,
      args: [],
      signInHint: `Run \`${command}\` in a terminal, and sign in there.`,
    }
    const program = resolveProgramPath(command, kernel.config.file)
    agents.set(name, { ...agent, program, args: args?.map(expandTilde) ?? agent.args, env, isConfigured: true })
  }
  return [...agents.values()]
}
