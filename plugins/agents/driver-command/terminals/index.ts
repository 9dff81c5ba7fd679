// Moves conversations between live sessions and the owner's terminals.
import {
  ChatDetails,
  OwnerActions,
  ProjectChanged,
  TerminalDrivers,
  WakeDeferrers,
  type Terminals,
} from '../../../contracts/index.ts'
import { isRealPathInside } from '../../../lib/paths.ts'
import { createAdoptionActions } from '../adoption/actions.ts'
import { createTerminalActions } from './actions.ts'
import { createTerminalMonitor } from './monitor.ts'
import { createTerminalsService } from './service.ts'
import { findConversation, findHeldConversation, type TerminalDependencies } from './state.ts'
import { createWakeRouter, type WakeRouter } from './wakes.ts'

export function setUpTerminals(dependencies: TerminalDependencies): WakeRouter & { service: Terminals } {
  const { ctx, chatProjects, store } = dependencies
  const monitor = createTerminalMonitor(dependencies)
  const router = createWakeRouter(dependencies, monitor)

  ctx.add(WakeDeferrers, router.deferrer)
  ctx.add(OwnerActions, ...createTerminalActions(dependencies, monitor, router))
  ctx.add(OwnerActions, ...createAdoptionActions(dependencies, monitor))
  ctx.add(ChatDetails, {
    name: 'terminal',
    of(chatId) {
      const conversation = findConversation(dependencies, chatId)
      if (!conversation?.agent.adapter.terminal) return undefined
      if (conversation.state !== 'inTerminal') return { isOpen: false }
      // The terminal may have closed while the service was down.
      monitor.scheduleRecheck(chatId)
      return { isOpen: !ctx.find(TerminalDrivers, conversation.agent.offer.name)?.isDetached?.(chatId) }
    },
  })
  ctx.on(ProjectChanged, ({ chatId }) => {
    // A terminal's conversation outlasts the selection of a project that contains its directory.
    const directory = findHeldConversation(dependencies, chatId)?.directory
    const project = chatProjects?.getProject(chatId)
    const isInProject = directory && project && isRealPathInside(directory, project.directory)
    store.update(chatId, { ownDirectory: isInProject ? directory : null })
  })
  return { ...router, service: createTerminalsService(dependencies, monitor) }
}
