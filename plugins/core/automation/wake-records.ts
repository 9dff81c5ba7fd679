// The database writes of a wake, from its start to the agent's response. Each runs inside a transaction.
import { isDeepStrictEqual } from 'node:util'
import { BackchannelError } from '../../../kernel/index.ts'
import { WakeEnded } from '../../contracts/index.ts'
import type { ExitReason, PromptMessages, TurnInput, Wake, WakeOutcome, WakeRecord } from '../../contracts/index.ts'
import { MAX_PROMPT_CHARACTERS, buildNotificationPrompt, buildPrompt, buildTurnInstructions } from './prompt.ts'
import { applyClockJump } from './rules/clock-jumps.ts'
import { hasGoal, hasMessages, type StoredAttempt, type DueWake } from './rules/state.ts'
import { applyActivity, applyAgentExit, applyOutcome, applyStop, createWakeContext } from './rules/transitions.ts'
import { isDeferrable } from './rules/purpose.ts'
import { saveState, loadSnapshot, formatWakeId, type AutomationDependencies, type WakeSnapshot } from './snapshot.ts'
import { resumeTimeBudget } from './time-budget.ts'

const WAKE_LOOKBACK_COUNT = 100

export const createCancellationError = (): BackchannelError =>
  new BackchannelError('conflict', 'wake_cancelled', 'The wake was no longer needed.')

export function beginWake(
  dependencies: AutomationDependencies,
  snapshot: WakeSnapshot,
  dueWake: DueWake,
  wakeNumber: number,
): void {
  const { chatId, state, inputs } = snapshot
  dependencies.store.addWake(chatId, {
    number: wakeNumber,
    at: inputs.now,
    agent: inputs.link.agent,
    ...dueWake,
    state: 'preparing',
    seqs: [],
  })
  saveState(dependencies, snapshot, {
    ...state,
    attempt: { number: wakeNumber, linkId: inputs.link.id, isPatient: isDeferrable(state, inputs) },
  })
}

/**
 * Whether the attempt in progress would still be started now. Pairing wakes and other wakes are not interchangeable.
 */
export function isAttemptNeeded({ store }: AutomationDependencies, { chatId, state, dueWake }: WakeSnapshot): boolean {
  if (!dueWake || state.attempt?.linkId !== state.linkId) return false
  return (store.getLatestWake(chatId)!.purpose === 'pairing') === (dueWake.purpose === 'pairing')
}

/** Lists the unacknowledged messages to resend. A new conversation has received none of them. */
function listResendSeqs({ state, inputs, dueWake }: WakeSnapshot, isNewConversation: boolean): number[] {
  const { sent: sentSeqs } = inputs.backlog
  if (dueWake?.purpose === 'pairing') return []
  return isNewConversation && dueWake?.trigger === 'owner'
    ? sentSeqs
    : sentSeqs.filter((seq) => state.resendSeqs?.includes(seq))
}

/** Whether the agent answered a wake before `wakeNumber`, in which case a new conversation needs a handoff. */
function hasEarlierWork({ store }: AutomationDependencies, chatId: string, wakeNumber: number): boolean {
  return store.listWakes(chatId, wakeNumber, WAKE_LOOKBACK_COUNT).some(({ answeredAt }) => answeredAt !== undefined)
}

/** Marks the wake as `sending`. From here on its messages count as delivered, unless the driver reports `unsent`. */
function markSending(
  dependencies: AutomationDependencies,
  chatId: string,
  isNewConversation: boolean,
  loadMessages: (snapshot: WakeSnapshot, hasDueMessages: boolean) => PromptMessages | undefined,
): { snapshot: WakeSnapshot; promptMessages: PromptMessages; resendSeqs: number[]; isGoalDue: boolean } {
  const { delivery, store } = dependencies
  const snapshot = loadSnapshot(dependencies, chatId)
  if (!snapshot || !isAttemptNeeded(dependencies, snapshot)) throw createCancellationError()
  const { state, inputs } = snapshot
  const { purpose } = snapshot.dueWake!
  const { number: wakeNumber } = state.attempt!
  const resendSeqs = listResendSeqs(snapshot, isNewConversation)
  if (isNewConversation) dependencies.conversations.resetRequestIds(chatId)
  delivery.requeueMessages(chatId, resendSeqs)
  const promptMessages = loadMessages(snapshot, hasMessages(purpose) || resendSeqs.length > 0) ?? {
    messages: [],
    omittedSeqs: [],
  }
  // The agent's own session history may hold the earlier prompt.
  for (const message of promptMessages.messages)
    if (!isNewConversation && resendSeqs.includes(message.seq)) message.repeated = true
  const seqs = [...promptMessages.messages.map(({ seq }) => seq), ...promptMessages.omittedSeqs]
  // Loading the messages may have released a queued goal.
  const goal =
    purpose === 'messages' && inputs.backlog.hasQueued
      ? (dependencies.goals?.getGoal(chatId) ?? inputs.goal)
      : inputs.goal
  const isGoalDue = hasGoal(purpose) || goal.revision !== inputs.goal.revision

  resumeTimeBudget(dependencies.goals, chatId, inputs.goal)
  store.updateWake(chatId, wakeNumber, { state: 'sending', purpose, seqs })
  const attempt = { ...state.attempt!, goalRevision: isGoalDue ? goal.revision : undefined }
  saveState(dependencies, snapshot, {
    ...state,
    attempt,
    resendSeqs: undefined,
    awaited: { number: wakeNumber, hasGoal: isGoalDue },
  })
  return { snapshot, promptMessages, resendSeqs, isGoalDue }
}

/** Implements `Wake.commit`. */
export function commitWake(dependencies: AutomationDependencies, chatId: string, isNewConversation: boolean): string {
  const { delivery, pairing, goals } = dependencies
  const { snapshot, promptMessages, resendSeqs, isGoalDue } = markSending(
    dependencies,
    chatId,
    isNewConversation,
    (_, hasDueMessages) => (hasDueMessages ? delivery.loadPromptMessages(chatId, MAX_PROMPT_CHARACTERS) : undefined),
  )
  const { purpose } = snapshot.dueWake!
  if (purpose === 'pairing') return pairing.createChallengePrompt(chatId)
  const { lastTurn, attempt } = snapshot.state
  const unacknowledgedSeqs = snapshot.inputs.backlog.sent.filter((seq) => !resendSeqs.includes(seq))
  const needsHandoff =
    isNewConversation && (unacknowledgedSeqs.length > 0 || hasEarlierWork(dependencies, chatId, attempt!.number))
  const handoffPrompt = pairing.getHandoffPrompt(chatId, needsHandoff)
  return buildPrompt({
    promptMessages,
    handoffPrompt,
    unacknowledgedSeqs,
    goal: goals?.getGoal(chatId),
    isGoalDue,
    lastTurn,
  })
}

/** Implements `Wake.commitNotification`. Its messages stay `saved` until a chat tool returns them. */
export function commitNotification(dependencies: AutomationDependencies, chatId: string): string {
  // Negative, so that a message with attachments and no text is omitted too.
  const maxCharacters = -1
  const { snapshot, isGoalDue } = markSending(dependencies, chatId, false, (_, hasDueMessages) =>
    hasDueMessages ? dependencies.delivery.loadPromptMessages(chatId, maxCharacters) : undefined,
  )
  const { purpose } = snapshot.dueWake!
  if (purpose === 'pairing') return dependencies.pairing.createChallengePrompt(chatId)
  return buildNotificationPrompt({ isGoalDue, lastTurn: snapshot.state.lastTurn })
}

/** Implements `Wake.commitTurn`. */
export function commitTurn(
  dependencies: AutomationDependencies,
  chatId: string,
  options: Parameters<Wake['commitTurn']>[0],
): TurnInput {
  const { delivery, goals } = dependencies

  function loadMessages({ inputs }: WakeSnapshot, hasDueMessages: boolean): PromptMessages | undefined {
    // A bound conversation needs no verification, so its pairing wake also takes the unsent messages.
    if (!hasDueMessages && inputs.backlog.unsent.length === 0) return undefined
    const { messages, omittedSeqs } = delivery.loadPromptMessages(chatId, Infinity)
    const deferredMessages = messages.splice(options.countMessages(messages))
    delivery.requeueMessages(chatId, [...deferredMessages.map(({ seq }) => seq), ...omittedSeqs])
    return { messages, omittedSeqs: [] }
  }

  const {
    snapshot,
    isGoalDue,
    promptMessages: { messages },
  } = markSending(dependencies, chatId, options.isNewConversation, loadMessages)
  const instructions = buildTurnInstructions({
    goal: goals?.getGoal(chatId),
    isGoalDue,
    lastTurn: snapshot.state.lastTurn,
  })
  return { messages, instructions }
}

/** `isCancelled` means that the service cancelled the wake, so an `unsent` outcome is not a failure. */
export function recordWakeOutcome(
  dependencies: AutomationDependencies,
  chatId: string,
  outcome: WakeOutcome,
  isCancelled: boolean,
): void {
  const { ctx, delivery, pairing, store, markWakeStateChanged } = dependencies
  const state = store.getState(chatId)
  if (!state?.attempt) return
  const { attempt } = state
  const mayBeDelivered = outcome.kind === 'accepted' || outcome.kind === 'uncertain'
  const wake = store.updateWake(chatId, attempt.number, {
    state: outcome.kind,
    reason: 'reason' in outcome ? outcome.reason : undefined,
    message: 'message' in outcome ? outcome.message : undefined,
  })
  delivery.recordPromptOutcome(chatId, wake.seqs, mayBeDelivered)
  if (mayBeDelivered && wake.purpose === 'pairing')
    pairing.recordConversationStart(chatId, attempt.linkId, outcome.address)
  store.saveState(chatId, { ...state, attempt: undefined, awaited: mayBeDelivered ? state.awaited : undefined })
  markWakeStateChanged(chatId)

  if (!isCancelled || outcome.kind !== 'unsent') handleWakeOutcome(dependencies, chatId, attempt, wake, outcome)
  if (attempt.ending) recordAgentExit(dependencies, chatId, attempt.ending)
  ctx.call(WakeEnded, { chatId, wake })
}

function handleWakeOutcome(
  dependencies: AutomationDependencies,
  chatId: string,
  attempt: StoredAttempt,
  wake: WakeRecord,
  outcome: WakeOutcome,
): void {
  const snapshot = loadSnapshot(dependencies, chatId)
  if (snapshot?.state.linkId !== attempt.linkId) return
  const { state, inputs, driver } = snapshot
  if (wake.reason === 'conversation_full' && wake.purpose !== 'pairing' && driver?.start) {
    const text = `This conversation of ${inputs.title} is full, so the chat moves to a new one.`
    dependencies.chat.postEntry(chatId, { role: 'warning', label: 'New conversation', text })
    return dependencies.pairing.renewPairing(chatId)
  }
  // An approval has no commit and thus no `answeredAt`; `lastSeenAt` shows whether the agent has responded.
  const isAnswered =
    outcome.kind === 'approved' ? (inputs.chat.lastSeenAt ?? 0) >= wake.at : wake.answeredAt !== undefined
  const wakeContext = { ...createWakeContext(formatWakeId(chatId, wake.number), wake.purpose, inputs), isAnswered }
  // A wake that dequeued a message is not deferrable: that message would be treated as a steer and cancel the cooldown.
  const nextState = applyOutcome(state, wakeContext, outcome, attempt.isPatient && wake.seqs.length === 0)
  const revision = outcome.kind === 'accepted' || outcome.kind === 'uncertain' ? attempt.goalRevision : undefined
  saveState(
    dependencies,
    snapshot,
    revision === undefined || isAnswered ? nextState : { ...nextState, openRevision: revision },
  )
  if (revision !== undefined && revision !== state.openRevision)
    dependencies.goals?.recordContinuation(chatId, revision)
}

export function recordActivity(
  { clock, goals, store, markWakeStateChanged }: AutomationDependencies,
  chatId: string,
  isWork: boolean,
): void {
  const state = store.getState(chatId)
  if (!state) return
  const nextState = applyActivity(state)
  if (JSON.stringify(nextState) === JSON.stringify(state)) return
  if (state.awaited) store.updateWake(chatId, state.awaited.number, { answeredAt: clock.now() })
  if (state.step.kind === 'failed') resumeTimeBudget(goals, chatId, goals?.getGoal(chatId))
  if (state.awaited?.hasGoal && !isWork) goals?.recordIdleTurn(chatId)
  store.saveState(chatId, nextState)
  markWakeStateChanged(chatId)
}

export function recordClockJump({ clock, pairing, store }: AutomationDependencies, jumpMs: number): void {
  for (const chatId of pairing.listPairedChatIds()) {
    const state = store.getState(chatId)
    const nextState = state && applyClockJump(state, jumpMs, clock.now())
    if (nextState && !isDeepStrictEqual(nextState, state)) store.saveState(chatId, nextState)
  }
}

export function recordStop({ store }: AutomationDependencies, chatId: string): void {
  const state = store.getState(chatId)
  if (state) store.saveState(chatId, applyStop(state))
}

export function recordAgentExit(dependencies: AutomationDependencies, chatId: string, exitReason: ExitReason): void {
  dependencies.markWakeStateChanged(chatId)
  if (exitReason.kind === 'clean') return recordActivity(dependencies, chatId, false)
  const snapshot = loadSnapshot(dependencies, chatId)
  if (!snapshot) return
  const { state, inputs } = snapshot
  if (state.attempt)
    return saveState(dependencies, snapshot, { ...state, attempt: { ...state.attempt, ending: exitReason } })
  const latestWake = dependencies.store.getLatestWake(chatId)
  const nextState = applyAgentExit(state, formatWakeId(chatId, latestWake?.number ?? 0), exitReason, inputs)
  const resendSeqs = exitReason.kind === 'failed' && exitReason.isPromptUnread ? latestWake?.seqs : undefined
  // The driver reports the error to the owner.
  saveState(dependencies, snapshot, { ...nextState, resendSeqs }, true)
}
