// Recognises the slash commands among the owner's messages.
import { existsSync } from 'node:fs'
import type { SlashCommand, TurnInput } from '../../../contracts/index.ts'

/** Run by the session manager, so that it works with every agent. */
export const CLEAR_COMMAND: SlashCommand = {
  name: 'clear',
  description: 'Start a new conversation, without this history',
}

export interface ParsedCommand {
  name: string
  argumentText: string
}

/** Returns `undefined` if `text` is a message. A first word that is a path, such as `/etc/hosts` or `/tmp`, is no command. */
export function parseSlashCommand(text: string, commands: SlashCommand[] = []): ParsedCommand | undefined {
  const [prefix, name] = /^\/([\p{L}_][\p{L}\p{N}_:.-]*)(?:\s+|$)/u.exec(text) ?? []
  if (!prefix || !name) return undefined
  // The goals plugin runs `/goal` itself, so this text was sent as `//goal`, which marks it as a message.
  if (name === 'goal') return undefined
  if (!isKnownCommand(name, commands) && existsSync(`/${name}`)) return undefined
  return { name, argumentText: text.slice(prefix.length) }
}

export const listCommands = (agentCommands: SlashCommand[] = []): SlashCommand[] => [
  CLEAR_COMMAND,
  ...agentCommands.filter(({ name }) => name !== CLEAR_COMMAND.name && name !== 'goal'),
]

export const isKnownCommand = (name: string, agentCommands?: SlashCommand[]): boolean =>
  listCommands(agentCommands).some((command) => command.name === name)

export const describeUnknownCommand = (name: string, agentTitle: string): string =>
  `${agentTitle} has no command /${name}, so nothing was sent. To send it as a message, put a word before it.`

/** Returns the number of leading messages that are not commands. */
export function countPlainMessages(messages: TurnInput['messages'], commands?: SlashCommand[]): number {
  const commandIndex = messages.findIndex(({ text }) => parseSlashCommand(text, commands))
  return commandIndex < 0 ? messages.length : commandIndex
}
