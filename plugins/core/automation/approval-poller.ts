// Polls the driver, once per period of inactivity, for a pending approval that blocks the agent.
import { WakeEnded, type FailureReason, type WakeOutcome, type WakeRecord } from '../../contracts/index.ts'
import { DRIVER_TIMEOUT_MS, type WakeAttempt } from './wake-attempt.ts'
import { getApprovalPollStartTime } from './rules/approval-polling.ts'
import { applyApproval, createWakeContext } from './rules/transitions.ts'
import { saveState, loadSnapshot, formatWakeId, type AutomationDependencies, type WakeSnapshot } from './snapshot.ts'

const MIN_POLL_INTERVAL_MS = 1000

type UnsentOutcome = Extract<WakeOutcome, { kind: 'unsent' }>

const POLL_FAILED_OUTCOME: UnsentOutcome = {
  kind: 'unsent',
  reason: 'failed',
  message: 'The approval poll failed or timed out.',
}

interface PollState {
  /** Identifies the period of inactivity. */
  inactivityKey: string
  failures: FailureReason[]
  retryAt?: number
}

export interface ApprovalPoller {
  /** Returns the time of the next poll, or undefined if there is none. */
  getNextPollTime(snapshot: WakeSnapshot): number | undefined
  startPoll(snapshot: WakeSnapshot): WakeAttempt
  removeChat(chatId: string): void
}

export function createApprovalPoller(dependencies: AutomationDependencies): ApprovalPoller {
  const { ctx, db, clock, chat, retries, store } = dependencies
  const pollStates = new Map<string, PollState>()
  const getInactivityKey = ({ chatId, inputs }: WakeSnapshot): string =>
    `${inputs.chat.lastSeenAt} ${store.getLatestWake(chatId)?.number}`

  function getNextPollTime(snapshot: WakeSnapshot): number | undefined {
    const { chatId, state, inputs, status, driver } = snapshot
    const startTime = driver?.unblock && getApprovalPollStartTime(state, inputs, status)
    const pollState = pollStates.get(chatId)
    return startTime !== undefined && pollState?.inactivityKey === getInactivityKey(snapshot)
      ? pollState.retryAt
      : startTime
  }

  /** Only a poll that granted an approval is recorded in the wake history. */
  function recordApproval(snapshot: WakeSnapshot, at: number): void {
    const { chatId, state, inputs } = snapshot
    const wakeNumber = (store.getLatestWake(chatId)?.number ?? 0) + 1
    const { agent } = inputs.link
    const wake: WakeRecord = {
      number: wakeNumber,
      at,
      agent,
      purpose: 'resume',
      trigger: 'automatic',
      state: 'approved',
      seqs: [],
    }
    const wakeContext = {
      ...createWakeContext(formatWakeId(chatId, wakeNumber), 'resume', inputs),
      isAnswered: inputs.chat.lastSeenAt! >= at,
    }
    store.addWake(chatId, wake)
    saveState(dependencies, snapshot, applyApproval(state, wakeContext, inputs))
    ctx.call(WakeEnded, { chatId, wake })
  }

  function handlePollOutcome({ chatId, inputs }: WakeSnapshot, outcome: WakeOutcome | undefined): void {
    const snapshot = ctx.signal.aborted ? undefined : loadSnapshot(dependencies, chatId)
    if (!snapshot || snapshot.state.attempt || snapshot.inputs.link.id !== inputs.link.id) return
    if (outcome?.kind === 'approved') db.transaction(() => recordApproval(snapshot, inputs.now))
    if (outcome?.kind === 'unsent') handleUnsentOutcome(snapshot, outcome)
  }

  function handleUnsentOutcome({ chatId }: WakeSnapshot, { reason, message, retryAfterMs = 0 }: UnsentOutcome): void {
    if (reason === 'cancelled' || reason === 'conversation_full') return
    if (reason === 'needs_owner') {
      // The poll repeats after a restart, so avoid posting a duplicate warning.
      const isDuplicate = chat.findMessage(chatId, chat.summary(chatId).lastSeq)?.text === message
      return isDuplicate ? undefined : chat.postEntry(chatId, { role: 'warning', text: message })
    }
    const pollState = pollStates.get(chatId)!
    if (reason !== 'cooldown') pollState.failures.push(reason)
    const delayMs =
      reason === 'cooldown' ? MIN_POLL_INTERVAL_MS : retries.delayMs(pollState.failures, pollState.inactivityKey)
    pollState.retryAt = delayMs === undefined ? undefined : clock.now() + Math.max(delayMs, retryAfterMs)
    dependencies.markWakeStateChanged(chatId)
  }

  function startPoll(snapshot: WakeSnapshot): WakeAttempt {
    const { chatId, inputs, driver } = snapshot
    const { agent, address } = inputs.link
    const abortController = new AbortController()
    const cancel = (): void => abortController.abort()
    const pollDriver = async (): Promise<void> =>
      handlePollOutcome(snapshot, await driver!.unblock!({ chatId, agent, address, signal: abortController.signal }))
    const pollState = pollStates.get(chatId)
    const inactivityKey = getInactivityKey(snapshot)
    pollStates.set(chatId, {
      inactivityKey,
      failures: pollState?.inactivityKey === inactivityKey ? pollState.failures : [],
    })
    const { promise: released, resolve: release } = Promise.withResolvers<void>()
    const cancelTimer = clock.after(DRIVER_TIMEOUT_MS, () => {
      cancel()
      release()
      handlePollOutcome(snapshot, POLL_FAILED_OUTCOME)
    })
    void pollDriver()
      .catch((err: unknown) => {
        ctx.log.warn({ err, chatId }, 'approval poll failed')
        if (!abortController.signal.aborted) handlePollOutcome(snapshot, POLL_FAILED_OUTCOME)
      })
      .finally(() => {
        cancelTimer()
        release()
      })
    return { isCommitted: false, cancel, released }
  }

  return { getNextPollTime, startPoll, removeChat: (chatId) => void pollStates.delete(chatId) }
}
