// The entries of `commandAgents` that name their own program, which runs once for each wake.
import { existsSync, statSync } from 'node:fs'
import { isAbsolute } from 'node:path'
import which from 'which'
import type { Kernel } from '../../../kernel/index.ts'
import type { AgentOffer } from '../../contracts/index.ts'
import { expandTilde, resolveProgramPath } from '../../lib/paths.ts'
import { listReferencedValues } from '../../lib/secrets.ts'
import type { AgentEntries, AgentEntry } from './config.ts'

export const DEFAULT_MAX_RUNNING = 4
export const EXTRA_ARGS_NOTE = ' The extraArgs of the config file apply too, and may allow more.'

export interface Agent {
  offer: AgentOffer
  /** The entry's `env`. */
  variables: Record<string, string>
  maxRunning: number
  /** `undefined` for an entry that names no program. */
  buildCommand(sessionId: string, isResume: boolean): { program: string; args: string[] } | undefined
}

/** How many of an agent's `maxRunning` slots are in use. */
export interface AgentLoad {
  title: string
  runningCount: number
  maxRunning: number
}

export const findProgram = (program: string): string | undefined => which.sync(program, { nothrow: true }) ?? undefined

/** Explains why `findProgram` did not find `program`. */
export function describeMissingProgram(program: string): string {
  if (!isAbsolute(program)) return `The program ${program} is not installed, or not on the service's PATH.`
  return existsSync(program) && statSync(program).isFile()
    ? `${program} is not executable. Run \`chmod +x\` on it.`
    : `There is no program ${program}.`
}

/** The values of the `${env:…}` and `${file:…}` references under `configPath`. */
export function listConfigSecrets(config: Kernel['config'], configPath: string[]): string[] {
  const getEntry = (root: unknown): unknown => configPath.reduce((parent, key) => Object(parent)[key], root)
  return listReferencedValues(getEntry(config.raw), getEntry(config.saved))
}

function createAgent(name: string, entry: AgentEntry, configFile: string): Agent {
  const { start, resume = start, extraArgs = [], env = {}, maxRunning = DEFAULT_MAX_RUNNING } = entry
  const description = `The program runs as you, and Backchannel does not limit what it does.${extraArgs.length > 0 ? EXTRA_ARGS_NOTE : ''}`
  const access = [{ id: 'own', title: 'Its own settings', description }]
  return {
    offer: { name, title: name, access, isBound: true, takesModel: false },
    variables: env,
    maxRunning,
    buildCommand(sessionId, isResume) {
      if (!start) return undefined
      const [program, ...args] = isResume ? resume! : start
      return {
        program: resolveProgramPath(program!, configFile),
        args: [...args, ...extraArgs].map((arg) => expandTilde(arg).replaceAll('${session}', sessionId)),
      }
    },
  }
}

/** An entry without `start` configures the session adapter of its name, if that is one of `adapterNames`. */
export function listAgents(entries: AgentEntries, adapterNames: string[], configFile: string): Agent[] {
  const agents: Agent[] = []
  for (const [name, entry] of Object.entries(entries)) {
    if (entry && (entry.start || !adapterNames.includes(name))) agents.push(createAgent(name, entry, configFile))
  }
  return agents
}
