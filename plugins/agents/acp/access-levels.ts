import type { SessionMode } from '@agentclientprotocol/sdk'
import type { AcpAgent, SessionAdapter } from '../../contracts/index.ts'

/** Selects no mode. It is the default, because ACP does not indicate which of an agent's modes is the safest. */
export const CONFIGURED_ACCESS = 'configured'

export function listAccessLevels(agent: AcpAgent, reportedModes?: SessionMode[]): SessionAdapter['accessLevels'] {
  const { title, modes: knownModes = [] } = agent
  const modes = reportedModes?.map(
    ({ id, name, description }) =>
      knownModes.find((mode) => mode.id === id) ?? { id, title: name, description: description ?? '' },
  )
  const description = `Starts in the mode, and with the permissions, that are set in ${title}.`
  return [{ id: CONFIGURED_ACCESS, title: 'Agent’s settings', description }, ...(modes ?? knownModes)]
}
