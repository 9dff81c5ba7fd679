import { BackchannelError } from '../../../kernel/index.ts'
import type { AgentChoice, DriverRegistry, RegisteredAgent } from '../../contracts/index.ts'

const createInvalidInputError = (message: string): BackchannelError =>
  new BackchannelError('invalid', 'invalid_input', message)

/** Returns the chosen agent. Throws if no driver offers it, or if `model`, `effort` or `access` is invalid. */
export function validateAgentChoice(
  driverRegistry: DriverRegistry,
  { agent, model, effort, access }: AgentChoice,
): RegisteredAgent {
  const registeredAgent = driverRegistry.findAgent(agent)
  if (!registeredAgent) {
    const names = driverRegistry.listAgents().map(({ offer }) => offer.name)
    const hint = names.length > 0 ? `Choose from: ${names.join(', ')}.` : 'No agents are available.'
    throw new BackchannelError('not_found', 'unknown_agent', `No driver offers an agent "${agent}". ${hint}`)
  }
  const modes = registeredAgent.offer.access?.map(({ id }) => id) ?? []
  if (access && !modes.includes(access)) {
    throw createInvalidInputError(
      `access: ${modes.length > 0 ? `must be ${modes.join(' or ')}` : `${agent} offers no choice`}`,
    )
  }
  // The model list may be stale, so any name is accepted, except one that could be parsed as a command-line option.
  for (const [name, value] of Object.entries({ model, effort })) {
    if (value && /^[-\s]|\p{Cc}/u.test(value)) throw createInvalidInputError(`${name}: must be a name, not an option`)
  }
  return registeredAgent
}
