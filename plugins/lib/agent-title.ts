import type { DriverRegistry } from '../contracts/index.ts'

/** Falls back to the name `agent` if no driver offers it. */
export const getAgentTitle = (driverRegistry: DriverRegistry, agent: string): string =>
  driverRegistry.findAgent(agent)?.offer.title ?? agent
