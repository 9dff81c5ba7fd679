// Follows one connected terminal: its turns, timeline items and prompts.
import type { PluginContext } from '../../../../kernel/index.ts'
import { AgentEnded, AgentReady } from '../../../contracts/index.ts'
import type {
  Approvals,
  Chat,
  Db,
  Delivery,
  Presence,
  TerminalConnection,
  TerminalEvent,
  TerminalState,
  Timeline,
} from '../../../contracts/index.ts'
import type { PermissionAlertSetter } from '../permission-alerts.ts'
import { filterByReceipt } from '../receipts.ts'
import { createApprovalRelay } from './approval-relay.ts'
import type { TurnHoldSetter } from './turn-hold.ts'
import type { WaitingHook } from './waiting-hook.ts'

/**
 * `interrupted`: the turn ended without a `Stop` event, by Esc or an API error. `delegating`: it ended while a subagent
 * runs in the background, whose result resumes it.
 */
export type TurnState = 'running' | 'completed' | 'interrupted' | 'delegating'

export interface TerminalObserver {
  connection: TerminalConnection
  waitingHook: WaitingHook
  getTurnState(): TurnState
  isDetached(): boolean
  /** Whether a turn is running that has not yet reported a tool call, so that the chat's activity does not show it. */
  hasUnreportedTurn(): boolean
  /** Calls `onClosed` when the terminal closes. */
  start(onClosed: () => void): void
  recordToolCall(): void
  /** For a `Stop` event after which the agent does not continue. Runs inside a transaction. */
  recordStop(hasRunningSubagents: boolean): void
  /** Treats a turn that ended while the service was down as interrupted, since its outcome is unknown. */
  recordMissedTurnEnd(): void
  /** Leaves the terminal and its waiting hook as they are. Runs outside any transaction. */
  dispose(): void
}

export interface ObserverServices {
  db: Db
  chat: Chat
  delivery: Delivery
  presence: Presence
  timeline?: Timeline
  approvals?: Approvals
  setPermissionAlert: PermissionAlertSetter
  setTurnHold: TurnHoldSetter
}

export function createTerminalObserver(
  ctx: PluginContext,
  { db, chat, delivery, presence, timeline, approvals, setPermissionAlert, setTurnHold }: ObserverServices,
  chatId: string,
  connection: TerminalConnection,
  waitingHook: WaitingHook,
): TerminalObserver {
  const approvalRelay = createApprovalRelay(chatId, connection, approvals, ctx.log)
  let state: TerminalState = 'idle'
  /** How the latest turn ended, according to its `Stop` event. */
  let stopOutcome: 'completed' | 'delegating' | undefined = 'completed'
  /** In the current turn. Initially true, since a turn that is already running has reported its calls. */
  let hasToolCall = true
  let isHeld = false
  let isDetached = false

  const getTurnState = (): TurnState => stopOutcome ?? (state === 'idle' ? 'interrupted' : 'running')
  const hasUnreportedTurn = (): boolean => state !== 'closed' && !hasToolCall && getTurnState() === 'running'
  const updateAlert = (): void => setPermissionAlert(chatId, state === 'prompting' && !approvalRelay.hasCards())

  function scheduleHoldUpdate(): void {
    if (isHeld === hasUnreportedTurn()) return
    isHeld = !isHeld
    db.writeWithRetry(() => setTurnHold(chatId, hasUnreportedTurn())).catch((err: unknown) =>
      ctx.log.debug({ err, chatId }, "the hold of a terminal's turn was not saved"),
    )
  }

  /** Leaves the request incomplete. Its messages are acknowledged, since they would otherwise block the queue. */
  function recordInterruption(): void {
    const { sent, unsent } = delivery.getBacklog(chatId)
    delivery.acknowledgeMessages(chatId, filterByReceipt(chat, chatId, [...sent, ...unsent], 'delivered'))
    presence.markAgentExited(chatId)
  }

  function saveInterruptionIf(isInterrupted: () => boolean): void {
    db.writeWithRetry(() => {
      if (state === 'idle' && isInterrupted()) recordInterruption()
    }).catch((err: unknown) => ctx.log.error({ err, chatId }, "a terminal's interrupted turn was not saved"))
  }

  function handleIdle(): void {
    if (stopOutcome !== 'delegating') timeline?.closeItems(chatId, stopOutcome ?? 'interrupted')
    if (!stopOutcome) saveInterruptionIf(() => !stopOutcome)
  }

  function publishChange(): void {
    chat.refresh(chatId)
    ctx.call(AgentReady, { chatId })
  }

  function changeState(nextState: TerminalState): void {
    if (nextState === 'idle') hasToolCall = false
    if (nextState === state) return
    if (state === 'idle' && stopOutcome !== 'delegating') stopOutcome = undefined
    state = nextState
    if (state === 'idle') handleIdle()
    updateAlert()
    scheduleHoldUpdate()
    publishChange()
  }

  function handleEvent(event: TerminalEvent, onClosed: () => void): void {
    switch (event.type) {
      case 'state':
        return event.state === 'closed' ? onClosed() : changeState(event.state)
      case 'attachment':
        isDetached = event.isDetached
        return publishChange()
      case 'item':
        return timeline?.saveItem(chatId, event.item)
      case 'delta':
        return timeline?.appendOutput(chatId, event.itemId, event.text)
      case 'approval':
        void approvalRelay.openCard(event.requestId, event.request).then(updateAlert)
        return updateAlert()
      case 'approval_withdrawn':
        return approvalRelay.withdrawCard(event.requestId)
    }
  }

  return {
    connection,
    waitingHook,
    getTurnState,
    isDetached: () => isDetached,
    hasUnreportedTurn,
    start: (onClosed) => connection.start((event) => state !== 'closed' && handleEvent(event, onClosed)),
    recordToolCall() {
      hasToolCall = true
      // The call itself may complete the turn, and so must find no hold.
      if (isHeld) setTurnHold(chatId, false)
      db.afterCommit(() => (isHeld = false))
      // A subagent's calls do not resume the main turn.
      if (stopOutcome !== 'delegating') stopOutcome = undefined
    },
    recordStop(hasRunningSubagents) {
      if (!hasRunningSubagents) ctx.call(AgentEnded, { chatId, ending: { kind: 'clean' } })
      db.afterCommit(() => {
        stopOutcome = hasRunningSubagents ? 'delegating' : 'completed'
        scheduleHoldUpdate()
        ctx.call(AgentReady, { chatId })
      })
    },
    recordMissedTurnEnd: () => saveInterruptionIf(() => chat.summary(chatId).activity === 'working'),
    dispose() {
      state = 'closed'
      connection.close()
      approvalRelay.withdrawAllCards()
      updateAlert()
      scheduleHoldUpdate()
      timeline?.closeItems(chatId, stopOutcome === 'completed' ? 'completed' : 'interrupted')
    },
  }
}
