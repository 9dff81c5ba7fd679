import { definePlugin } from '../../../kernel/index.ts'
import { DriverRegistry, driverRegistryActions, implement, OwnerActions } from '../../contracts/index.ts'
import { createDriverRegistry } from './registry.ts'

export default definePlugin({
  name: 'driver-registry',
  provides: DriverRegistry,
  setup(ctx) {
    const registry = createDriverRegistry(ctx)
    ctx.add(
      OwnerActions,
      ...implement(driverRegistryActions, {
        'agent.list': () => ({
          agents: registry.listAgents().map(({ driver, offer, status }) => ({
            ...offer,
            canStart: !!driver.start,
            canPair: !!driver.parseAddress,
            status,
          })),
        }),
      }),
    )
    return registry
  },
})
