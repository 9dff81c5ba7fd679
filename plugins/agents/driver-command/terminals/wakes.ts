// Sends each wake to the conversation's one writer: its terminal, or else its live session.
import { BackchannelError } from '../../../../kernel/index.ts'
import type { TerminalDriver, Wake, WakeDeferrer, WakeOutcome } from '../../../contracts/index.ts'
import { closeSession } from '../sessions/lifetime.ts'
import { canDetectRelease, isTerminalProcessRunning } from './holders.ts'
import type { TerminalMonitor } from './monitor.ts'
import { findConversation, findHeldConversation, findTerminalDriver, hasServerTurn } from './state.ts'
import type { ChatConversation, Needs } from './state.ts'

export interface WakeRouter {
  routeWake: (wake: Wake) => Promise<WakeOutcome>
  /** `Driver.lifeOf` for a chat whose conversation is in a terminal. */
  getProcessState(chatId: string): 'running' | 'ended' | undefined
  /** Resolves once the chat has no wake that is starting a live process. */
  waitForWake(chatId: string): Promise<unknown>
  deferrer: WakeDeferrer
}

function describeHold({ agent: { adapter } }: ChatConversation): string {
  const text = `This conversation is open in a terminal that Backchannel cannot reach. It continues here when you quit ${adapter.title} there.`
  return [text, adapter.terminal?.locks?.releaseHint].filter(Boolean).join(' ')
}

export const createHeldError = (message: string): BackchannelError =>
  new BackchannelError('conflict', 'open_in_terminal', message)

const HELD_OUTCOME: WakeOutcome = {
  kind: 'unsent',
  reason: 'cooldown',
  message: 'This conversation is open in a terminal.',
}

export function createWakeRouter(
  dependencies: Needs<'ctx' | 'chat' | 'delivery' | 'store' | 'sessions' | 'backgroundProcesses'>,
  monitor: TerminalMonitor,
): WakeRouter {
  const { ctx, delivery, store, sessions, backgroundProcesses } = dependencies
  const pendingWakes = new Map<string, Promise<unknown>>()

  /** `resolveConversation` asks the owner about any other hold. */
  function findDetectableHold(chatId: string): ChatConversation | undefined {
    const conversation = findHeldConversation(dependencies, chatId)
    return conversation && canDetectRelease(conversation) ? conversation : undefined
  }

  function findReachableTerminal(chatId: string): { driver: TerminalDriver; address: string } | undefined {
    const conversation = findHeldConversation(dependencies, chatId)
    if (!conversation) return undefined
    const hasExited = conversation.terminalPid && !isTerminalProcessRunning(conversation)
    if (hasExited && !hasServerTurn(ctx, conversation)) return undefined
    const driver = findTerminalDriver(ctx, conversation)
    return driver && { driver, address: conversation.id }
  }

  async function wakeLiveSession(wake: Wake): Promise<WakeOutcome> {
    const { chatId } = wake
    const previousSession = sessions.getSession(chatId)
    // The monitor watches the conversation of a warm process, so its wake is not delayed by a check.
    if (
      (!previousSession || previousSession.closing) &&
      findConversation(dependencies, chatId)?.agent.adapter.terminal
    ) {
      await backgroundProcesses.waitForOrphans()
      await monitor.checkChat(chatId)
    }
    if (findDetectableHold(chatId)) return HELD_OUTCOME

    let isTakenMeanwhile = false
    const commitTurn: Wake['commitTurn'] = (options) => {
      isTakenMeanwhile = !!findDetectableHold(chatId)
      if (isTakenMeanwhile) throw createHeldError('A terminal opened the conversation while its process was starting.')
      return wake.commitTurn(options)
    }
    try {
      return await sessions.wake({ ...wake, commitTurn })
    } catch (error) {
      if (!isTakenMeanwhile) throw error
      return HELD_OUTCOME
    } finally {
      const live = sessions.getSession(chatId)
      if (live && live !== previousSession) monitor.watchChat(chatId, live.agent)
      if (live && !live.turn && store.get(chatId)?.state === 'inTerminal') void closeSession(live)
    }
  }

  return {
    routeWake(wake) {
      const terminal = findReachableTerminal(wake.chatId)
      if (terminal) return terminal.driver.wake({ ...wake, address: terminal.address })
      const outcome = wakeLiveSession(wake)
      const settledWake = Promise.allSettled([outcome]).then(
        () => pendingWakes.get(wake.chatId) === settledWake && pendingWakes.delete(wake.chatId),
      ) as Promise<unknown>
      pendingWakes.set(wake.chatId, settledWake)
      return outcome
    },
    getProcessState(chatId) {
      const terminal = findReachableTerminal(chatId)
      // A terminal may be killed while it has a request. No wake is then pending, so `getDeferral` is not called.
      if (!terminal && findDetectableHold(chatId) && delivery.getBacklog(chatId).sent.length > 0)
        monitor.scheduleRecheck(chatId)
      return terminal?.driver.lifeOf?.(chatId)
    },
    waitForWake: async (chatId) => pendingWakes.get(chatId),
    deferrer: {
      name: 'terminal',
      getDeferral({ chatId, agent }) {
        const conversation = findDetectableHold(chatId)
        if (conversation?.agent.offer.name !== agent || findReachableTerminal(chatId)) return undefined
        monitor.scheduleRecheck(chatId)
        return { text: describeHold(conversation) }
      },
    },
  }
}
