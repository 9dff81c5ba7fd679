import type { SessionCapabilities, SlashCommand } from '../../../contracts/index.ts'
import type { RpcClient } from '../rpc-client.ts'

interface Model {
  model: string
  displayName: string
  supportedReasoningEfforts: { reasoningEffort: string }[]
}

export interface Skill {
  name: string
  description: string
  shortDescription?: string
  path: string
  enabled: boolean
}

const BUILT_IN_COMMANDS: SlashCommand[] = [
  { name: 'compact', description: 'Summarize the conversation to free context' },
  { name: 'review', description: 'Review the uncommitted changes', argumentHint: '[instructions]' },
]

export async function listModels(client: RpcClient): Promise<SessionCapabilities['models']> {
  const models: Model[] = []
  let cursor: string | null = null
  do {
    const page: { data: Model[]; nextCursor: string | null } = await client.sendRequest('model/list', { cursor })
    models.push(...page.data)
    cursor = page.nextCursor
  } while (cursor)
  return models.map(({ model, displayName, supportedReasoningEfforts }) => ({
    id: model,
    title: displayName,
    efforts: supportedReasoningEfforts.map(({ reasoningEffort: id }) => ({
      id,
      title: id.charAt(0).toUpperCase() + id.slice(1),
    })),
  }))
}

/** The enabled skills of the process's directory, by name. */
export async function listSkills(client: RpcClient): Promise<Map<string, Skill>> {
  const { data } = await client.sendRequest<{ data: { skills: Skill[] }[] }>('skills/list', {})
  const skills = data
    .flatMap((entry) => entry.skills)
    .filter(({ name, enabled }) => enabled && !BUILT_IN_COMMANDS.some((command) => command.name === name))
  return new Map(skills.map((skill) => [skill.name, skill]))
}

export const buildCommands = (skills: Iterable<Skill> = []): SlashCommand[] => [
  ...BUILT_IN_COMMANDS,
  ...Array.from(skills, ({ name, description, shortDescription }) => ({
    name,
    description: shortDescription ?? description,
  })),
]
