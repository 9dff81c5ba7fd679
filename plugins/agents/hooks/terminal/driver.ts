// Wakes the idle terminals of one agent.
import type { Chat, Delivery, TerminalDriver, Wake, WakeOutcome } from '../../../contracts/index.ts'
import { filterByReceipt } from '../receipts.ts'
import type { TerminalObserver } from './observer.ts'

const UNREACHABLE_OUTCOME: WakeOutcome = {
  kind: 'unsent',
  reason: 'failed',
  message: 'The connection to its terminal was lost.',
}

/** False if the connection has no `wake`, and its terminal has not run `hook --wait`. */
const supportsWakes = ({ connection, waitingHook }: TerminalObserver): boolean =>
  !!connection.wake || waitingHook.isInstalled

export function createTerminalDriver(
  agent: string,
  { chat, delivery }: { chat: Chat; delivery: Delivery },
  findObserver: (chatId: string) => TerminalObserver | undefined,
): TerminalDriver {
  function canReach(chatId: string): boolean {
    const observer = findObserver(chatId)
    if (!observer || !supportsWakes(observer)) return false
    // The server is about to release the conversation, so a prompt would stay in its queue.
    if (observer.isDetached() && observer.getTurnState() !== 'running') return false
    // A woken turn starts its own waiting hook.
    return !!observer.connection.wake || observer.waitingHook.isWaiting || observer.getTurnState() === 'running'
  }

  function getProcessState(chatId: string): 'running' | 'ended' | undefined {
    const observer = findObserver(chatId)
    if (!observer || !supportsWakes(observer)) return undefined
    const turnState = observer.getTurnState()
    if (turnState === 'running') return 'running'
    if (turnState === 'completed') return 'ended'
    const { unsent, hasQueued } = delivery.getBacklog(chatId)
    if (filterByReceipt(chat, chatId, unsent, 'saved').length > 0) return 'ended'
    if (turnState === 'delegating') return 'running'
    // After Esc the person is about to type, so a goal alone waits for the inactivity timeout.
    return hasQueued ? 'ended' : undefined
  }

  async function wakeTerminal(wake: Wake): Promise<WakeOutcome> {
    const observer = findObserver(wake.chatId)
    if (observer?.connection.wake) return observer.connection.wake(wake)
    if (!observer?.waitingHook.isWaiting) return UNREACHABLE_OUTCOME
    observer.waitingHook.respond({ action: 'wake', prompt: wake.commitNotification() })
    return { kind: 'accepted' }
  }

  const isDetached = (chatId: string): boolean => !!findObserver(chatId)?.isDetached()

  return { agent, canReach, isDetached, lifeOf: getProcessState, wake: wakeTerminal }
}
