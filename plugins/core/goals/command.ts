import { BackchannelError } from '../../../kernel/index.ts'

export type GoalCommand =
  | { verb: 'set'; markdown: string }
  | { verb: 'run' | 'stop' | 'clear' | 'status' }
  /** `//goal …` escapes the command, and sends the text to the agent. */
  | { verb: 'send'; text: string }

const VERBS = new Map<string, 'run' | 'stop' | 'clear' | 'status'>([
  ['run', 'run'],
  ['resume', 'run'],
  ['stop', 'stop'],
  ['pause', 'stop'],
  ['clear', 'clear'],
  ['status', 'status'],
  ['', 'status'],
])

const USAGE =
  'Use /goal set <objective>, /goal run, /goal stop, /goal clear or /goal status. To send this as text, start it with //goal.'

/** Returns undefined if `text` is not a `/goal` command. */
export function parseCommand(text: string): GoalCommand | undefined {
  const match = /^\s*(\/+)goal(?=\s|$)\s*(\S*)/i.exec(text)
  if (!match) return undefined
  if (match[1] !== '/') return { verb: 'send', text: text.replace('/', '') }
  const subcommand = match[2]!.toLowerCase()
  const argument = text.slice(match[0].length).trim()
  if (subcommand === 'set' && argument) return { verb: 'set', markdown: argument }
  const verb = VERBS.get(subcommand)
  if (verb && !argument) return { verb }
  throw new BackchannelError('invalid', 'invalid_command', USAGE)
}
