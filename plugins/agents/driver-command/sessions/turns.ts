// Begins a turn, and commits its outcome.
import { isBackchannelError } from '../../../../kernel/index.ts'
import {
  AgentEnded,
  TurnDenied,
  DriverChanged,
  type AgentEvent,
  type SessionFailure,
} from '../../../contracts/index.ts'
import { reportFailure, reportInterruption } from '../exit-reports.ts'
import { formatAnswer, formatError } from '../output.ts'
import { getProcessStartTime } from '../../../lib/process-table.ts'
import { recordUsageLimit, summarizeFailure } from './failures.ts'
import { waitAtMost } from './launch.ts'
import { closeSession, restartTimer, withdrawApprovals } from './lifetime.ts'
import { reportMissingTools } from './missing-tools.ts'
import type { LiveSession, Needs, Turn } from './state.ts'
import { resolvePrompt } from './steers.ts'

/** The time in which an agent starts another turn for a steer that arrived too late for the previous one. */
const LATE_STEER_TIMEOUT_MS = 10_000

export type TurnDependencies = Needs<
  | 'ctx'
  | 'db'
  | 'clock'
  | 'chat'
  | 'queue'
  | 'delivery'
  | 'presence'
  | 'timeline'
  | 'store'
  | 'sessions'
  | 'unusedTokens'
  | 'usageLimits'
>

/** `exited` means that the process ended without a `turn_end`. `unsent` means that the agent refused the prompt. */
export type TurnOutcome =
  Extract<AgentEvent, { type: 'turn_end' }> | { status: 'exited'; exitError: string | undefined } | { status: 'unsent' }

export function beginTurn(dependencies: TurnDependencies, live: LiveSession, fields?: Partial<Turn>): Turn {
  const previousTurn = live.turn
  live.turn = { phase: 'running', actions: new Map(), ended: Promise.withResolvers(), ...fields }
  previousTurn?.stopWaitingForSteers?.()
  restartTimer(dependencies, live)
  return live.turn
}

/** A stored `pid` makes the next service report the turn as interrupted if this one is killed. */
export function getProcessColumns(live: LiveSession): { pid: number; processStartTime: string | null } {
  live.processStartTime ??= getProcessStartTime(live.process.pid)
  return { pid: live.process.pid, processStartTime: live.processStartTime ?? null }
}

export function markPresent({ ctx, presence }: Needs<'ctx' | 'presence'>, chatId: string, turn: Turn): void {
  try {
    turn.releasePresence ??= presence.markAgentPresent(chatId)
  } catch (err) {
    ctx.log.debug({ err, chatId }, "the time of an agent's last activity was not saved")
  }
}

function releasePresence({ ctx }: Needs<'ctx'>, chatId: string, turn: Turn): void {
  const release = turn.releasePresence
  turn.releasePresence = undefined
  try {
    release?.()
  } catch (err) {
    ctx.log.debug({ err, chatId }, "the time of an agent's last activity was not saved")
  }
}

/** Runs inside a transaction. */
export function forgetConversation({ chat, store }: Needs<'chat' | 'store'>, chatId: string, agentTitle: string): void {
  store.update(chatId, { state: 'new' })
  const text = `${agentTitle} no longer has this conversation, so a new one takes over with the chat's recent history.`
  chat.postEntry(chatId, { role: 'warning', label: 'New conversation', text })
}

function postReply(dependencies: TurnDependencies, live: LiveSession, turn: Turn, outcome: TurnOutcome): void {
  const { db, chat, timeline } = dependencies
  const { chatId } = live
  if (outcome.status !== 'completed') return
  const text = formatAnswer(outcome.reply ?? '', live.secrets)
  if (outcome.isCommandError) {
    // A warning as the last entry makes the request's alert a problem and not "Done".
    const summary = turn.commandName ? `\`/${turn.commandName}\` failed.` : 'The command failed.'
    chat.postEntry(chatId, { role: 'warning', text: `${summary}\n\n${text}`.trim() })
  } else {
    if (text && text !== turn.lastPostedText) chat.postEntry(chatId, { role: 'agent', text })
    if (!text && turn.commandName)
      chat.postEntry(chatId, { role: 'agent', text: `\`/${turn.commandName}\` has finished.` })
  }
  const { replyItemId } = outcome
  if (text && replyItemId) db.afterCommit(() => timeline?.removeItem(chatId, replyItemId))
}

export const hasPostedReply = (turn: Turn | undefined, itemId: string | undefined): boolean =>
  !!itemId && itemId === turn?.postedReplyItemId

/** Posts a final answer before the end of its turn, which may continue. */
export function postIntermediateReply(
  dependencies: TurnDependencies,
  live: LiveSession,
  { text, itemId }: Extract<AgentEvent, { type: 'reply' }>,
): void {
  const { turn } = live
  if (turn?.phase !== 'running') return
  void saveTurn(dependencies, live, () => {
    postReply(dependencies, live, turn, { type: 'turn_end', status: 'completed', reply: text, replyItemId: itemId })
    // The next answer is no duplicate, even if it has the same text.
    dependencies.db.afterCommit(() => (turn.lastPostedText = undefined))
  })
  turn.postedReplyItemId = itemId
}

function reportTurnFailure(
  dependencies: TurnDependencies,
  live: LiveSession,
  turn: Turn,
  failure: SessionFailure,
): void {
  const { chatId, agent } = live
  if (failure.cause === 'conversation_missing' && live.isResumed) {
    forgetConversation(dependencies, chatId, agent.offer.title)
    return reportInterruption(dependencies, chatId)
  }
  const isUnstored = turn.isFirst && failure.isPromptUnread && live.unconfirmedPrompts.has(turn.promptId!)
  if (isUnstored) dependencies.store.update(chatId, { state: 'new' })
  reportFailure(dependencies, chatId, {
    summary: summarizeFailure(agent.adapter, failure),
    details: formatError(failure.message, live.secrets),
    isPromptUnread: failure.isPromptUnread,
    reason: recordUsageLimit(dependencies, chatId, agent.offer.name, failure),
  })
}

/** Keeps the request's completion from raising an alert, unless a further message belongs to it. Runs inside a transaction. */
export function suppressCompletionAlert({ queue, delivery }: Needs<'queue' | 'delivery'>, chatId: string): void {
  if (delivery.getBacklog(chatId).unsent.length === 0) queue.setRequestOpen(chatId, false)
}

/** A warning as the last entry makes the request's alert a problem and not "Done". */
function reportIncompleteWork(
  dependencies: TurnDependencies,
  { chatId, agent }: LiveSession,
  turn: Turn,
  outcome: TurnOutcome,
): void {
  const isInterrupted = outcome.status === 'interrupted'
  const isAllRefused = turn.actions.size > 0 && turn.actions.values().every(Boolean)
  if (turn.interruption || (!isInterrupted && !isAllRefused)) return
  // The owner's own decision needs no alert.
  if (turn.hasOwnerDenial) {
    dependencies.ctx.call(TurnDenied, { chatId })
    return suppressCompletionAlert(dependencies, chatId)
  }
  const { title } = agent.offer
  const text = isInterrupted
    ? `${title} ended its turn before it had finished.`
    : `Every action that ${title} tried in this turn was refused.`
  dependencies.chat.postEntry(chatId, { role: 'warning', text })
}

function reportOutcome(dependencies: TurnDependencies, live: LiveSession, turn: Turn, outcome: TurnOutcome): void {
  const { ctx, delivery, presence } = dependencies
  const { chatId } = live
  const { interruption } = turn
  if (outcome.status === 'unsent') return presence.markAgentExited(chatId)
  if (interruption === 'shutdown' && outcome.status !== 'completed') return reportInterruption(dependencies, chatId)
  if (!interruption && outcome.status === 'failed') return reportTurnFailure(dependencies, live, turn, outcome.failure)
  if (!interruption && outcome.status === 'exited') {
    const summary = `${live.agent.offer.title} ${outcome.exitError ?? 'exited'} in the middle of a turn.`
    return reportFailure(dependencies, chatId, {
      summary,
      details: formatError(live.process.getStderr(), live.secrets),
    })
  }
  if (outcome.status === 'completed') reportMissingTools(dependencies, live)
  reportIncompleteWork(dependencies, live, turn, outcome)
  ctx.call(AgentEnded, { chatId, ending: { kind: interruption === 'stop' ? 'stopped' : 'clean' } })
  // Only a receipt acknowledges a message. Without this, `endTurn` would acknowledge those of the latest prompt.
  delivery.recordPromptOutcome(chatId, [], true)
  delivery.endTurn(chatId)
}

/** Queues a write for `turn`. It does not wait for the commit, so a full disk cannot delay a Stop or the shutdown. */
function saveTurn(dependencies: TurnDependencies, live: LiveSession, write: () => void): Promise<void> {
  const { ctx, db, store } = dependencies
  const { chatId } = live
  return db
    .writeWithRetry(() => {
      if (store.get(chatId) && !live.isRetired) write()
    })
    .catch((err: unknown) => ctx.log.error({ err, chatId }, "a turn's outcome was not saved"))
}

/** Resolves when the agent starts another turn, discards its unread steers or exits, or after `LATE_STEER_TIMEOUT_MS`. */
async function waitForLateSteers({ clock }: Needs<'clock'>, live: LiveSession, turn: Turn): Promise<void> {
  const { promise, resolve } = Promise.withResolvers<void>()
  turn.stopWaitingForSteers = resolve
  const cancelTimer = clock.after(LATE_STEER_TIMEOUT_MS, resolve)
  await Promise.race([promise, live.process.exited])
  cancelTimer()
}

/** The turn stays registered until its outcome is committed, so that no wake starts before its reply is saved. */
async function commitOutcome(
  dependencies: TurnDependencies,
  live: LiveSession,
  turn: Turn,
  outcome: TurnOutcome,
): Promise<void> {
  const { ctx, db, chat, store, sessions } = dependencies
  const { chatId } = live
  if (turn.pendingWrite) await waitAtMost(turn.pendingWrite, LATE_STEER_TIMEOUT_MS)
  const isMissing = outcome.status === 'failed' && outcome.failure.cause === 'conversation_missing' && live.isResumed
  // A command has no receipt, and a conversation that does not exist has read nothing.
  if (turn.promptId && (outcome.status === 'completed' || isMissing))
    resolvePrompt(dependencies, live, turn.promptId, !isMissing)
  const hasLateSteers = outcome.status === 'completed' && live.turn === turn && live.unconfirmedPrompts.size > 0
  const isReplyPosted = outcome.status === 'completed' && hasPostedReply(turn, outcome.replyItemId)
  // Otherwise the reply shares the commit that ends the turn, so that no crash can separate them.
  if (hasLateSteers) {
    if (!isReplyPosted) void saveTurn(dependencies, live, () => postReply(dependencies, live, turn, outcome))
    await waitForLateSteers(dependencies, live, turn)
  }

  /** Runs `write` in a savepoint, so that its failure does not roll back the rest of the commit. */
  function writeIsolated(write: () => void): void {
    try {
      db.transaction(write)
    } catch (err) {
      if (isBackchannelError(err) && err.code === 'storage_unavailable') throw err
      ctx.log.error({ err, chatId }, "a turn's outcome was not saved")
    }
  }

  function removeTurn(): void {
    if (live.turn !== turn) return
    live.turn = undefined
    live.unconfirmedPrompts.clear()
    if (!live.process.isAlive() && sessions.get(chatId) === live) sessions.delete(chatId)
    restartTimer(dependencies, live)
  }
  void saveTurn(dependencies, live, () => {
    // Registered first, so that the other `afterCommit` callbacks see that the turn has ended.
    db.afterCommit(removeTurn)
    if (!hasLateSteers && !isReplyPosted) writeIsolated(() => postReply(dependencies, live, turn, outcome))
    releasePresence(dependencies, chatId, turn)
    // The request continues in a turn that the agent has started meanwhile.
    if (live.turn !== turn) return
    writeIsolated(() => {
      store.update(chatId, { pid: null, processStartTime: null })
      reportOutcome(dependencies, live, turn, outcome)
      chat.refresh(chatId)
    })
  }).then(() => {
    releasePresence(dependencies, chatId, turn)
    removeTurn()
    if (!ctx.signal.aborted) ctx.call(DriverChanged)
  })
}

/** Resolves once the write of the turn's outcome is queued. Does nothing more for a turn that has already ended. */
export function finishTurn(
  dependencies: TurnDependencies,
  live: LiveSession,
  outcome: TurnOutcome,
): Promise<void> | undefined {
  const { turn } = live
  if (turn?.phase !== 'running') return turn?.finished
  turn.phase = 'finishing'
  turn.ended.resolve()
  live.cancelTimer?.()
  // A background subagent's items and approvals outlast the turn.
  if (outcome.status !== 'completed' || !live.hasBackgroundWork) {
    withdrawApprovals(live)
    dependencies.timeline?.closeItems(live.chatId, outcome.status === 'completed' ? 'completed' : 'interrupted')
  }
  // A new process reads the credentials and the conversation again.
  if (outcome.status === 'failed' && outcome.failure.cause !== 'usage_limit' && !live.hasBackgroundWork)
    void closeSession(live)
  turn.finished = commitOutcome(dependencies, live, turn, outcome)
  return turn.finished
}
