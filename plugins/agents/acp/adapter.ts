import type { Kernel } from '../../../kernel/index.ts'
import type { SessionAdapter } from '../../contracts/index.ts'
import { createLazyHistory } from '../../lib/lazy-history.ts'
import { listAccessLevels } from './access-levels.ts'
import type { ConfiguredAgent } from './agents.ts'
import type { CostStore } from './cost-store.ts'

/** The SDK is imported by the first `open` or `probe`, so that it costs no start time or idle memory. */
export function createAcpAdapter(agent: ConfiguredAgent, kernel: Kernel, costs: CostStore): SessionAdapter {
  const { name, title, program, signInHint, missingToolsHint, credentialVariables, isConfigured } = agent
  return {
    name,
    title,
    program,
    signInHint,
    missingToolsHint,
    credentialVariables,
    defaultVariables: agent.defaultVariables,
    ...(isConfigured && { isConfigured, configPath: ['acpAgents', name] }),
    accessLevels: listAccessLevels(agent),
    history: createLazyHistory(async () => (await import('./history.ts')).createHistory(agent)),
    terminal: agent.buildResumeArgs && { buildResumeArgs: agent.buildResumeArgs },
    open: async (options) => (await import('./session.ts')).openSession(agent, options, kernel, costs),
    probe: agent.skipsProbe ? undefined : async (options) => (await import('./probe.ts')).probeAgent(agent, options),
  }
}
