// Implements the `Terminals` contract.
import type { Terminals, TerminalSession } from '../../../contracts/index.ts'
import { shutDownSession } from '../sessions/lifetime.ts'
import { isTerminalProcessRunning } from './holders.ts'
import type { TerminalMonitor } from './monitor.ts'
import { attachConversation, findConversation, findHeldConversation, markHeld, markReleased } from './state.ts'
import type { Needs } from './state.ts'

export function createTerminalsService(
  dependencies: Needs<
    'ctx' | 'db' | 'chat' | 'conversations' | 'delivery' | 'presence' | 'pairing' | 'store' | 'sessions'
  >,
  monitor: TerminalMonitor,
): Terminals {
  const { db, pairing, sessions } = dependencies

  function reportOpened(chatId: string, session: TerminalSession): void {
    const agent = sessions.catalog.findAgent(session.agent)
    const link = pairing?.getPairing(chatId)
    const isPaired = !!link && link.state !== 'lapsed'
    if (!agent || (isPaired && link.agent !== session.agent)) return
    monitor.watchChat(chatId, agent)
    const conversation = findConversation(dependencies, chatId)
    const isKnown = conversation?.id === session.sessionId
    const wasHeld = isKnown && conversation.state === 'inTerminal'
    const pid = session.pid ?? (wasHeld && isTerminalProcessRunning(conversation) ? conversation.terminalPid : null)
    if (wasHeld && pid === conversation.terminalPid) return
    db.transaction(() => {
      // A known conversation keeps its directory, even if the terminal's working directory has changed.
      if (!isKnown) attachConversation(dependencies, chatId, agent, session)
      // If a known conversation has no pairing, the owner has removed it.
      if (!isKnown && !isPaired) pairing?.pairCurrentConversation(chatId, { agent: session.agent })
      markHeld(dependencies, chatId, pid ?? undefined)
      const live = sessions.getSession(chatId)
      if (live) db.afterCommit(() => void shutDownSession(live))
    })
  }

  return {
    reportOpened,
    reportClosed(chatId, sessionId) {
      if (findHeldConversation(dependencies, chatId)?.id === sessionId)
        db.transaction(() => markReleased(dependencies, chatId))
    },
    getSession(chatId) {
      const conversation = findHeldConversation(dependencies, chatId)
      if (!conversation) return undefined
      const { agent, id, directory, terminalPid } = conversation
      return { agent: agent.offer.name, sessionId: id, directory, pid: terminalPid ?? undefined }
    },
  }
}
