import { service, Type } from '../../kernel/index.ts'
import { AgentOffer, type DriverStatus } from './agent-offers.ts'
import type { Driver } from './drivers.ts'
import { action } from './owner-actions.ts'

/** An agent, with the driver that offers it and its current status. */
export interface RegisteredAgent {
  driver: Driver
  offer: AgentOffer
  status: DriverStatus
}

/**
 * Looks up the agents that the `Drivers` collection offers. No method throws: a driver whose `agents` throws offers
 * none, and an agent whose `status` throws is `unavailable`.
 */
export interface DriverRegistry {
  listAgents(): RegisteredAgent[]
  /** If several drivers offer `agentName`, returns the agent of the one that was added first. */
  findAgent(agentName: string): RegisteredAgent | undefined
}

export const DriverRegistry = service<DriverRegistry>('driver-registry@1')

export const driverRegistryActions = {
  'agent.list': action(
    'Lists the agents that drivers provide.',
    {},
    Type.Object({
      agents: Type.Array(
        Type.Object({
          ...AgentOffer.properties,
          canStart: Type.Boolean(),
          canPair: Type.Boolean(),
          status: Type.Unsafe<DriverStatus>({ type: 'object' }),
        }),
      ),
    }),
  ),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof driverRegistryActions> {}
}
