// Moves a chat between its own agent and its goal's fallback agent. Each write runs inside a transaction.
import { getErrorMessage, isBackchannelError } from '../../../kernel/index.ts'
import type { Chat, Db, Delivery, DriverRegistry, Goals, Pairing, PairingLink } from '../../contracts/index.ts'
import { getAgentTitle } from '../../lib/agent-title.ts'
import type { Takeover, TakeoverStore } from './store.ts'

interface HandoffDependencies {
  db: Db
  chat: Chat
  delivery: Delivery
  goals: Goals
  pairing: Pairing
  driverRegistry: DriverRegistry
  store: TakeoverStore
}

export function createHandoffs({ db, chat, delivery, goals, pairing, driverRegistry, store }: HandoffDependencies) {
  const getTitle = (agent: string): string => getAgentTitle(driverRegistry, agent)
  const postHandoff = (chatId: string, text: string): void =>
    chat.postEntry(chatId, { role: 'warning', label: 'Handoff', text })

  /**
   * Makes the new conversation start with the next wake for the goal or a message. A pairing wake would be sent even
   * after the owner has paused the goal.
   */
  function skipPairingWake(chatId: string): void {
    const { id, state } = pairing.getPairing(chatId)!
    if (state !== 'new') return
    pairing.recordConversationStart(chatId, id, undefined)
    if (goals.getGoal(chatId).status === 'active') goals.exemptTurn(chatId)
  }

  return {
    getTitle,

    handOffToFallback(chatId: string, link: PairingLink, fallbackAgent: string, hasResetTime: boolean): void {
      const { agent, model, effort, access } = link
      // Models belong to one vendor. An access level carries over only under the same id; otherwise the default applies.
      const hasSameAccess = driverRegistry.findAgent(fallbackAgent)?.offer.access?.some(({ id }) => id === access)
      pairing.renewPairing(chatId, { agent: fallbackAgent, access: hasSameAccess ? access : undefined })
      skipPairingWake(chatId)
      const originalChoice = { agent, model, effort, access }
      const linkId = pairing.getPairing(chatId)!.id
      store.saveTakeover(chatId, {
        fallbackAgent,
        linkId,
        original: originalChoice,
        goalId: goals.getGoalId(chatId),
        hasResetTime,
      })
      postHandoff(
        chatId,
        `${getTitle(fallbackAgent)} takes over the goal, because ${getTitle(agent)} is at its usage limit.`,
      )
    },

    /** If the original agent cannot be started, unpairs the chat: no other work may go to the fallback agent. */
    returnToOriginal(chatId: string, { original, fallbackAgent }: Takeover): void {
      store.removeTakeover(chatId)
      try {
        const wasIdle = chat.summary(chatId).activity === 'idle'
        db.transaction(() => pairing.renewPairing(chatId, original))
        const { unsent, hasQueued } = delivery.getBacklog(chatId)
        const isGoalActive = goals.getGoal(chatId).status === 'active'
        // Otherwise the pairing wake continues an interrupted request.
        if (isGoalActive || unsent.length > 0 || (wasIdle && hasQueued)) skipPairingWake(chatId)
        // A handoff makes the chat `working`, and the owner may still remove the queued message.
        if (wasIdle && hasQueued) delivery.endTurn(chatId)
        postHandoff(chatId, `The chat returns from ${getTitle(fallbackAgent)} to ${getTitle(original.agent)}.`)
      } catch (error) {
        if (!isBackchannelError(error) || error.kind === 'unavailable') throw error
        pairing.removePairing(chatId)
        const text = `The chat could not return to ${getTitle(original.agent)}. ${getErrorMessage(error)} Pair it to go on.`
        chat.postEntry(chatId, { role: 'warning', text })
      }
    },
  }
}
