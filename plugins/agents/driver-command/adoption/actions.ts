import { adoptionActions, implement, type OwnerAction } from '../../../contracts/index.ts'
import type { TerminalMonitor } from '../terminals/monitor.ts'
import type { TerminalDependencies } from '../terminals/state.ts'

/** Each handler imports its module on first use. */
export const createAdoptionActions = (dependencies: TerminalDependencies, monitor: TerminalMonitor): OwnerAction[] =>
  implement(adoptionActions, {
    'session.list': async ({ agent }) => (await import('./listing.ts')).listSessions(dependencies, agent),
    async 'session.adopt'(input) {
      const chatId = await (await import('./adopt.ts')).adoptSession(dependencies, input)
      await monitor.checkChat(chatId)
      return { chatId }
    },
  })
