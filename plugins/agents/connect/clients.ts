import type { Kernel } from '../../../kernel/index.ts'
import type { ClientSetup, LocalAgent } from '../../contracts/index.ts'
import { listLocalAgents, listRemoteAgents } from '../../lib/local-agents.ts'

export type LocalClient = LocalAgent & { client: ClientSetup }

/** The local agents that `connect` can configure, sorted by name. */
export function listLocalClients(kernel: Kernel): LocalClient[] {
  return listLocalAgents(kernel)
    .filter((agent): agent is LocalClient => agent.client !== undefined)
    .sort((a, b) => (a.name < b.name ? -1 : 1))
}

/** Every agent that `connect` accepts: local clients first. */
export const listClients = (kernel: Kernel): { name: string; title: string }[] => [
  ...listLocalClients(kernel),
  ...listRemoteAgents(kernel),
]

/** Returns "a, b or c". */
export function formatAlternatives(items: string[]): string {
  return items.length > 1 ? `${items.slice(0, -1).join(', ')} or ${items.at(-1)}` : items.join('')
}
