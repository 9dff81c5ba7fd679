import type { SessionCapabilities } from '../../../contracts/index.ts'
import { ACCESS_LEVELS } from './access.ts'
import type { InitializeResponse } from './protocol.ts'

const HIDDEN_COMMANDS = new Set([
  // The session manager implements `/clear`. Claude Code's own would change the conversation's id.
  'clear',
  // These need a terminal, or are internal.
  'color',
  'focus',
  'heapdump',
  'workflow-launch-exec',
])

const EFFORT_TITLES: Record<string, string> = {
  low: 'Low',
  medium: 'Medium',
  high: 'High',
  xhigh: 'Extra high',
  max: 'Maximum',
}

export const convertCapabilities = ({ models, commands }: InitializeResponse): SessionCapabilities => ({
  accessLevels: ACCESS_LEVELS,
  models: models?.map(({ value, displayName, supportedEffortLevels = [] }) => ({
    id: value,
    title: displayName,
    efforts: supportedEffortLevels.map((id) => ({ id, title: EFFORT_TITLES[id] ?? id })),
  })),
  commands: commands
    ?.filter(({ name }) => !HIDDEN_COMMANDS.has(name) && !name.startsWith('__'))
    .map(({ name, description, menuDescription, argumentHint }) => ({
      name,
      description: menuDescription ?? description,
      argumentHint: argumentHint || undefined,
    })),
})
