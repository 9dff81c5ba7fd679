// Evaluates a chat after every relevant change, and starts, cancels or schedules its wake.
import { WakeDeferred } from '../../contracts/index.ts'
import type { Driver, Mcp, WakeIndicator, WakePhase, WakeStatus } from '../../contracts/index.ts'
import { startWakeAttempt, recoverWake, type WakeAttempt } from './wake-attempt.ts'
import { createDriverQueue } from './driver-queue.ts'
import { isAttemptNeeded } from './wake-records.ts'
import { createApprovalPoller } from './approval-poller.ts'
import { hasGoal } from './rules/state.ts'
import { PURPOSE_LABELS, getWakeIndicator, UNPAIRED_DECISION } from './rules/decision.ts'
import { saveState, loadSnapshot, type AutomationDependencies, type WakeSnapshot } from './snapshot.ts'
import { suspendTimeBudgetIfWaiting } from './time-budget.ts'

const EVALUATION_RETRY_MS = 30_000

export interface WakeScheduler {
  start: () => void
  stop: () => void
  evaluateChat: (chatId: string) => void
  /** Starts the chat's wake if one is due, and no other chat's. Runs inside a transaction, which may be rolled back. */
  startDueWake: (chatId: string) => void
  evaluateAllChats: () => void
  /** Evaluates the chats that are waiting for a driver. */
  evaluateWaitingChats: () => void
  /** Requests an evaluation of each chat that a deferral of its agent could affect. */
  evaluateDeferrableChats: () => void
  removeChat: (chatId: string) => void
  getWakeStatus: (chatId: string) => WakeStatus
  /** Evaluates the chat once, after the current transaction commits and its callers have their responses. */
  requestEvaluation: (chatId: string) => void
  getMark: (chatId: string) => WakeIndicator | undefined
  listChatsNeedingAttention: () => string[]
}

export function createWakeScheduler(dependencies: AutomationDependencies, mcp: Mcp): WakeScheduler {
  const { ctx, db, clock, chat, pairing, driverRegistry, goals, store } = dependencies
  const publishedStatuses = new Map<
    string,
    { serializedStatus: string; phase: WakePhase; mark: WakeIndicator | undefined }
  >()
  const timers = new Map<string, () => void>()
  const activeAttempts = new Map<string, WakeAttempt>()
  const approvalPoller = createApprovalPoller(dependencies)
  const driverQueue = createDriverQueue(
    (agent) => driverRegistry.findAgent(agent)?.status.state === 'ready',
    (chatId) => runGuarded(chatId, () => dispatchChat(chatId)),
  )
  /** The chats whose agent process was running at their last evaluation. `DriverChanged` reports its exit. */
  const runningChatIds = new Set<string>()
  const requestedChatIds = new Set<string>()
  let isRunning = false

  /** An error in one chat, such as a failed write on a full disk, must not stop the scheduler. */
  function runGuarded<T>(chatId: string, operation: () => T): T | undefined {
    try {
      return isRunning ? operation() : undefined
    } catch (err) {
      ctx.log.error({ err, chatId }, `wake evaluation failed; retrying in ${EVALUATION_RETRY_MS} ms`)
      scheduleEvaluation(chatId, clock.now() + EVALUATION_RETRY_MS)
      return undefined
    }
  }

  function scheduleEvaluation(chatId: string, time: number | undefined): void {
    timers.get(chatId)?.()
    if (time === undefined) {
      timers.delete(chatId)
      return
    }
    const cancelTimer = clock.after(Math.max(1, time - clock.now()), () => evaluateChat(chatId))
    timers.set(chatId, cancelTimer)
  }

  function buildStatus(snapshot: WakeSnapshot | undefined): WakeStatus {
    if (!snapshot?.state.attempt) return (snapshot ?? UNPAIRED_DECISION).status
    const { state: recordState, purpose } = store.getLatestWake(snapshot.chatId)!
    const text =
      activeAttempts.get(snapshot.chatId)?.phase ?? `Waking ${snapshot.inputs.title} ${PURPOSE_LABELS[purpose]}`
    return { phase: recordState === 'sending' ? 'sending' : 'preparing', text: `${text}…`, controls: [] }
  }

  function publishStatus(chatId: string, snapshot: WakeSnapshot | undefined): void {
    if (!snapshot && !publishedStatuses.has(chatId)) return
    const status = buildStatus(snapshot)
    const indicator = getWakeIndicator(status, snapshot?.inputs.processState)
    const serializedStatus = JSON.stringify([status, indicator])
    const pollTime = snapshot && approvalPoller.getNextPollTime(snapshot)
    scheduleEvaluation(
      chatId,
      pollTime && pollTime > snapshot.inputs.now ? Math.min(pollTime, status.until ?? Infinity) : status.until,
    )
    if (publishedStatuses.get(chatId)?.serializedStatus === serializedStatus) return
    if (snapshot) publishedStatuses.set(chatId, { serializedStatus, phase: status.phase, mark: indicator })
    else publishedStatuses.delete(chatId)
    chat.refresh(chatId)
    const { deferredBy, until } = status
    if (deferredBy) db.afterCommit(() => ctx.call(WakeDeferred, { chatId, deferredBy, until }))
  }

  /** Returns whether the goal was paused instead of beginning another turn. */
  function pauseGoalIfOverLimit({ chatId, state, inputs, dueWake }: WakeSnapshot): boolean {
    if (!goals || !hasGoal(dueWake?.purpose) || state.openRevision === inputs.goal.revision) return false
    return goals.enforceLimits(chatId, { hasOwnerMessage: dueWake?.purpose === 'both' }).status !== 'active'
  }

  function needsDriver(snapshot: WakeSnapshot | undefined): snapshot is WakeSnapshot & { driver: Driver } {
    if (!snapshot?.driver || snapshot.state.attempt) return false
    return !!snapshot.dueWake || (approvalPoller.getNextPollTime(snapshot) ?? Infinity) <= snapshot.inputs.now
  }

  function dispatchChat(chatId: string): Promise<void> | undefined {
    const snapshot = loadSnapshot(dependencies, chatId)
    // A deferral that began while the chat was queued needs its timer.
    if (snapshot?.status.phase === 'deferred') requestEvaluation(chatId)
    if (!needsDriver(snapshot) || pauseGoalIfOverLimit(snapshot)) return undefined
    const { dueWake, driver } = snapshot
    const wakeAttempt = dueWake
      ? startWakeAttempt(dependencies, snapshot, driver, dueWake, mcp.url)
      : approvalPoller.startPoll(snapshot)
    activeAttempts.set(chatId, wakeAttempt)
    return wakeAttempt.released.then(() => {
      if (activeAttempts.get(chatId) === wakeAttempt) activeAttempts.delete(chatId)
    })
  }

  function cancelIfObsolete(wakeAttempt: WakeAttempt, snapshot: WakeSnapshot | undefined): void {
    if (!snapshot || snapshot.inputs.chat.stopped) return wakeAttempt.cancel()
    const { attempt, linkId } = snapshot.state
    if (!attempt) return snapshot.inputs.isEnabled ? undefined : wakeAttempt.cancel()
    if (wakeAttempt.isCommitted ? attempt.linkId !== linkId : !isAttemptNeeded(dependencies, snapshot))
      wakeAttempt.cancel()
  }

  function evaluateChat(chatId: string): void {
    requestedChatIds.delete(chatId)
    runGuarded(chatId, () => {
      const snapshot = loadSnapshot(dependencies, chatId)
      if (snapshot?.inputs.processState === 'running') runningChatIds.add(chatId)
      else runningChatIds.delete(chatId)
      if (snapshot) saveState(dependencies, snapshot, snapshot.state)
      if (snapshot) suspendTimeBudgetIfWaiting(goals, snapshot)
      publishStatus(chatId, snapshot)
      const wakeAttempt = activeAttempts.get(chatId)
      if (wakeAttempt) cancelIfObsolete(wakeAttempt, snapshot)
      if (needsDriver(snapshot)) driverQueue.enqueue(chatId, snapshot.driver, snapshot.inputs.link.agent)
      else driverQueue.remove(chatId)
    })
  }

  function startDueWake(chatId: string): void {
    runGuarded(chatId, () => {
      const snapshot = loadSnapshot(dependencies, chatId)
      if (needsDriver(snapshot) && !driverQueue.hasChatsOf(snapshot.driver))
        driverQueue.enqueue(chatId, snapshot.driver, snapshot.inputs.link.agent)
    })
  }

  function requestEvaluation(chatId: string): void {
    db.afterCommit(() => {
      requestedChatIds.add(chatId)
      setImmediate(() => requestedChatIds.has(chatId) && evaluateChat(chatId))
    })
  }

  const evaluateAllChats = (): void => pairing.listPairedChatIds().forEach(evaluateChat)

  return {
    evaluateChat,
    startDueWake,
    requestEvaluation,
    evaluateAllChats,
    evaluateWaitingChats() {
      for (const [chatId, { phase }] of publishedStatuses)
        if (phase === 'unavailable' || driverQueue.has(chatId) || runningChatIds.has(chatId)) evaluateChat(chatId)
    },
    evaluateDeferrableChats() {
      for (const [chatId, { phase }] of publishedStatuses)
        if (phase === 'deferred' || phase === 'unavailable' || driverQueue.has(chatId)) requestEvaluation(chatId)
    },
    getWakeStatus: (chatId) => buildStatus(loadSnapshot(dependencies, chatId)),
    getMark: (chatId) => publishedStatuses.get(chatId)?.mark,
    listChatsNeedingAttention: () =>
      [...publishedStatuses].filter(([, { mark }]) => mark === 'attention').map(([chatId]) => chatId),
    start() {
      isRunning = true
      for (const chatId of store.listChatsWithAttempt()) {
        recoverWake(dependencies, chatId).catch((err: unknown) =>
          ctx.log.error({ err, chatId }, 'failed to recover an interrupted wake'),
        )
      }
      evaluateAllChats()
    },
    stop() {
      isRunning = false
      for (const cancel of timers.values()) cancel()
      for (const wakeAttempt of activeAttempts.values()) wakeAttempt.cancel()
    },
    removeChat(chatId) {
      scheduleEvaluation(chatId, undefined)
      driverQueue.remove(chatId)
      approvalPoller.removeChat(chatId)
      runningChatIds.delete(chatId)
      publishedStatuses.delete(chatId)
      activeAttempts.get(chatId)?.cancel()
    },
  }
}
