import { isDeepStrictEqual } from 'node:util'
import { ConfigChanged, definePlugin } from '../../../kernel/index.ts'
import { Db, DriverChanged, SessionAdapters } from '../../contracts/index.ts'
import { createAcpAdapter } from './adapter.ts'
import { listConfiguredAgents } from './agents.ts'
import { acpCheck } from './check.ts'
import { AcpConfig, describeNameConflict, findNameConflict, validateConfig, type AcpEntry } from './config.ts'
import { createCostStore, migrations } from './cost-store.ts'

/** Adds a session adapter for each plugin's `acpAgent` and for each entry of `acpAgents`. */
export default definePlugin({
  name: 'acp',
  needs: { db: Db },
  config: { at: '', schema: AcpConfig },
  validateConfig,
  checks: [acpCheck],
  setup(ctx, { db }) {
    db.migrate(ctx.name, migrations)
    const costs = createCostStore(db, ctx.log)
    let registeredEntries: Record<string, AcpEntry> | undefined
    const removers: (() => void)[] = []

    function registerAdapters(): void {
      registeredEntries = ctx.config.acpAgents
      for (const removeAdapter of removers.splice(0)) removeAdapter()
      for (const agent of listConfiguredAgents(ctx.kernel, registeredEntries)) {
        const owner = ctx.find(SessionAdapters, agent.name)
        const conflict = owner
          ? describeNameConflict(agent.name, owner.title)
          : findNameConflict(ctx.kernel, agent.name)
        if (!conflict) removers.push(ctx.add(SessionAdapters, createAcpAdapter(agent, ctx.kernel, costs)))
        else if (agent.isConfigured) ctx.log.warn(conflict)
      }
    }

    registerAdapters()
    ctx.on(ConfigChanged, () => {
      if (isDeepStrictEqual(ctx.config.acpAgents, registeredEntries)) return
      registerAdapters()
      ctx.call(DriverChanged)
    })
  },
})
