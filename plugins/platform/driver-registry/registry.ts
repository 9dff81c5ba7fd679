import { getErrorMessage, type PluginContext } from '../../../kernel/index.ts'
import { Drivers, type AgentOffer, type Driver, type DriverRegistry, type DriverStatus } from '../../contracts/index.ts'

function getAgentStatus(driver: Driver, agentName: string): DriverStatus {
  try {
    return driver.status?.(agentName) ?? { state: 'ready' }
  } catch (error) {
    return { state: 'unavailable', message: `The ${driver.name} driver failed: ${getErrorMessage(error)}` }
  }
}

export function createDriverRegistry(ctx: PluginContext): DriverRegistry {
  /** Logs and skips a driver that throws, so that it does not break the other drivers or the chat view. */
  function listOffers(driver: Driver): AgentOffer[] {
    try {
      return [...driver.agents()]
    } catch (err) {
      ctx.log.error({ err }, `agents() failed in driver ${driver.name}`)
      return []
    }
  }

  return {
    listAgents: () =>
      ctx
        .all(Drivers)
        .flatMap((driver) =>
          listOffers(driver).map((offer) => ({ driver, offer, status: getAgentStatus(driver, offer.name) })),
        ),
    findAgent(agentName) {
      for (const driver of ctx.all(Drivers)) {
        const offer = listOffers(driver).find(({ name }) => name === agentName)
        if (offer) return { driver, offer, status: getAgentStatus(driver, agentName) }
      }
      return undefined
    },
  }
}
