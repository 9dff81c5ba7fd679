import { Type, type Kernel, type Static } from '../../../kernel/index.ts'
import { listAcpAgents, listLocalAgents, listRemoteAgents } from '../../lib/local-agents.ts'

const NAME_PATTERN = /^[a-z0-9][a-z0-9._-]*$/

const AcpEntry = Type.Object(
  {
    command: Type.String({ minLength: 1, description: 'The name or path of the program.' }),
    args: Type.Optional(Type.Array(Type.String(), { description: 'The arguments that start it in ACP mode.' })),
    env: Type.Optional(
      Type.Record(Type.String(), Type.String(), { secret: true, description: 'Added to its environment.' }),
    ),
  },
  { additionalProperties: false },
)
export type AcpEntry = Static<typeof AcpEntry>

export const AcpConfig = Type.Object(
  {
    acpAgents: Type.Record(Type.String(), AcpEntry, {
      default: {},
      fileOnly: true,
      independentEntries: true,
      title: 'ACP agents',
      description: 'Programs that speak the Agent Client Protocol, by name, for New chat to start.',
    }),
  },
  { title: 'Chats & goals' },
)

export function validateConfig(values: Record<string, unknown>): { path: string[]; text: string } | undefined {
  const commandAgents = Object(values.commandAgents)
  for (const name of Object.keys(Object(values.acpAgents))) {
    const path = ['acpAgents', name]
    if (!NAME_PATTERN.test(name))
      return { path, text: 'must have a name of lower-case letters, digits, ".", "_" and "-"' }
    if (commandAgents[name]?.start) return { path, text: `has the same name as commandAgents.${name}; rename one` }
  }
  return undefined
}

/** Returns an error message if `name` belongs to an agent plugin that does not use ACP. */
export function findNameConflict(kernel: Kernel, name: string): string | undefined {
  if (listAcpAgents(kernel).some((agent) => agent.name === name)) return undefined
  const owner = [...listLocalAgents(kernel), ...listRemoteAgents(kernel)].find((agent) => agent.name === name)
  return owner && describeNameConflict(name, owner.title)
}

export const describeNameConflict = (name: string, ownerTitle: string): string =>
  `acpAgents.${name} is not offered, because ${ownerTitle} has that name. Rename the entry.`
