import type { Kernel } from '../../../kernel/index.ts'
import type { Connection, LastCall, McpAddress } from '../../contracts/index.ts'
import { listRemoteAgents } from '../../lib/local-agents.ts'
import { listLocalClients } from './clients.ts'
import { buildGenericSteps, buildLocalSteps, FIRST_PROMPT_STEP } from './steps.ts'

export function listConnections(kernel: Kernel, address: McpAddress, calls: LastCall[]): Connection[] {
  const knownClients = [
    ...listLocalClients(kernel).map((client) => ({ ...client, steps: buildLocalSteps(kernel, client) })),
    ...listRemoteAgents(kernel).map((agent) => ({ ...agent, steps: agent.buildSetupSteps(kernel, address) })),
  ]
  const otherClient = { name: undefined, title: 'Other', steps: buildGenericSteps(kernel, address) }

  const findClientName = ({ agent }: LastCall): string | undefined =>
    knownClients.find(({ name }) => agent.toLowerCase().includes(name))?.name

  function getLastCallTime(clientName: string | undefined): number | undefined {
    const times = calls.filter((call) => findClientName(call) === clientName).map(({ at }) => at)
    return Math.max(0, ...times) || undefined
  }

  return [...knownClients, otherClient].map(({ name, title, steps }) => ({
    title,
    steps: [...steps, FIRST_PROMPT_STEP],
    lastCalledAt: getLastCallTime(name),
  }))
}
