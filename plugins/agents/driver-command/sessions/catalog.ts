// The session adapters that can be started, with their settings and the capabilities that they last reported.
import { SessionAdapters } from '../../../contracts/index.ts'
import type { AgentOffer, Clock, Db, SessionAdapter, SessionCapabilities } from '../../../contracts/index.ts'
import { DEFAULT_MAX_RUNNING, EXTRA_ARGS_NOTE, findProgram } from '../agents.ts'
import type { DriverContext } from '../config.ts'

/** The maximum delay before a newly installed program is listed. */
const CACHE_TTL_MS = 2000

export interface SessionAgent {
  adapter: SessionAdapter
  offer: AgentOffer & { access: NonNullable<AgentOffer['access']> }
  configPath: string[]
  extraArgs: string[]
  /** The `env` of its `commandAgents` entry. */
  variables: Record<string, string>
  maxRunning: number
}

export interface AgentCatalog {
  listAgents(): SessionAgent[]
  findAgent(name: string): SessionAgent | undefined
  getCapabilities(name: string): SessionCapabilities
  /** Merges `capabilities` into the stored ones. Returns whether anything changed. */
  saveCapabilities(name: string, capabilities: SessionCapabilities): boolean
}

export function createAgentCatalog(ctx: DriverContext, db: Db, clock: Clock): AgentCatalog {
  const selectJson = db.prepare<{ json: string }>('SELECT json FROM command_capabilities WHERE agent = ?')
  const upsertJson = db.prepare('REPLACE INTO command_capabilities VALUES (?, ?)')
  const capabilitiesByName = new Map<string, SessionCapabilities>()
  const programChecks = new Map<string, { checkedAt: number; isInstalled: boolean }>()
  let cache: { entries: object; adapters: object; agents: SessionAgent[] } | undefined

  const getCapabilities = (name: string): SessionCapabilities =>
    capabilitiesByName.getOrInsertComputed(name, () => JSON.parse(selectJson.get(name)?.json ?? '{}'))

  function createAgent(adapter: SessionAdapter): SessionAgent | undefined {
    const { name, title, configPath = ['commandAgents', name] } = adapter
    const entry = ctx.config.commandAgents[name] ?? {}
    if (!entry || entry.start) return undefined
    const { extraArgs = [], env = {}, maxRunning = DEFAULT_MAX_RUNNING } = entry
    const { models, accessLevels = adapter.accessLevels } = getCapabilities(name)
    const note = extraArgs.length > 0 ? EXTRA_ARGS_NOTE : ''
    const access = accessLevels.map((level) => ({ ...level, description: level.description + note }))
    const offer = { name, title, access, models, isBound: true, takesModel: true }
    return { adapter, offer, configPath, extraArgs, variables: env, maxRunning }
  }

  function listEnabledAgents(): SessionAgent[] {
    const entries = ctx.config.commandAgents
    const adapters = ctx.all(SessionAdapters)
    if (cache?.entries !== entries || cache.adapters !== adapters)
      cache = { entries, adapters, agents: adapters.map(createAgent).filter((agent) => agent !== undefined) }
    return cache.agents
  }

  function isAvailable({ adapter: { name, program, isConfigured } }: SessionAgent): boolean {
    if (isConfigured || ctx.config.commandAgents[name]) return true
    let check = programChecks.get(program)
    if (!check || Math.abs(clock.now() - check.checkedAt) > CACHE_TTL_MS) {
      check = { checkedAt: clock.now(), isInstalled: !!findProgram(program) }
      programChecks.set(program, check)
    }
    return check.isInstalled
  }

  return {
    getCapabilities,
    listAgents: () => listEnabledAgents().filter(isAvailable),
    findAgent: (name) => listEnabledAgents().find((agent) => agent.offer.name === name && isAvailable(agent)),

    saveCapabilities(name, capabilities) {
      const storedCapabilities = getCapabilities(name)
      const {
        models = storedCapabilities.models,
        commands = storedCapabilities.commands,
        accessLevels = storedCapabilities.accessLevels,
      } = capabilities
      const mergedCapabilities = { models, commands, accessLevels }
      const json = JSON.stringify(mergedCapabilities)
      if (json === JSON.stringify(storedCapabilities)) return false
      capabilitiesByName.set(name, mergedCapabilities)
      cache = undefined
      db.write(() => upsertJson.run(name, json)).catch((err: unknown) =>
        ctx.log.warn({ err, agent: name }, "an agent's capabilities were not saved"),
      )
      return true
    },
  }
}
