// Persists goal transitions, and updates the queue hold, the transcript and the time budget timer to match.
import { isDeepStrictEqual } from 'node:util'
import { BackchannelError, type PluginContext } from '../../../kernel/index.ts'
import {
  GoalChanged,
  GoalFields,
  GoalOptionsChanged,
  type Chat,
  type Clock,
  type Conversations,
  type Db,
  type Goal,
  type GoalAuthor,
  type Queue,
} from '../../contracts/index.ts'
import type { ClaimRegistry } from './claims.ts'
import type { OptionRegistry } from './options.ts'
import type { GoalRow, GoalStore } from './store.ts'
import {
  addElapsedTime,
  HOLD_NAME,
  getQueueHold,
  isInProgress,
  getRemainingMs,
  createEmptyGoal,
  applyPause,
  describeExhaustedBudget,
  type Budgets,
  type GoalState,
} from './transitions.ts'

/** How often the active time of a goal with a time budget is saved, and so the most that a crash loses. */
const CHECKPOINT_INTERVAL_MS = 60_000

export interface GoalStateMachine {
  /** Throws for a chat that does not exist. */
  getRow(chatId: string): GoalRow
  get(chatId: string): Goal
  /** Adds the values of `GoalFields` to `goal`, which defaults to the current goal. */
  getView(chatId: string, goal?: Goal): Goal
  getOwnerMarkdown(chatId: string): string
  getDefaultBudgets(): Budgets
  /** Must run inside a transaction. Throws `stale_revision`, with the current goal, if `expectedRevision` differs. */
  applyTransition(
    chatId: string,
    author: GoalAuthor,
    transition: (goal: GoalState) => GoalState,
    expectedRevision?: number,
  ): Goal
  scheduleTimeBudgetCheck(chatId: string): void
}

export interface GoalDependencies {
  db: Db
  chat: Chat
  queue: Queue
  conversations: Conversations
  stateMachine: GoalStateMachine
  store: GoalStore
  optionRegistry: OptionRegistry
}

function toGoal(goal: GoalRow): Goal {
  const { status, revision, markdown, note, turns, activeMs, asOf, turnBudget } = goal
  const optionNames = Object.keys(goal.options)
  return {
    ...goal.options,
    status,
    revision,
    markdown,
    [status === 'completed' ? 'summary' : 'reason']: note ?? undefined,
    turns,
    turnsLeft: Math.max(0, turnBudget - goal.usedTurns),
    activeMs,
    asOf,
    turnBudget,
    timeBudgetMinutes: goal.timeBudgetMinutes ?? undefined,
    ...(goal.suspendedUntil > asOf && { suspendedUntil: goal.suspendedUntil }),
    ...(optionNames.length > 0 && { optionNames }),
    ...(goal.gates.length > 0 && { gates: goal.gates }),
  }
}

const getGateValues = ({ gates, options }: GoalState): Record<string, unknown> =>
  Object.fromEntries(gates.map((name) => [name, options[name]]))

export function createGoalStateMachine(
  ctx: PluginContext<Budgets>,
  { db, clock, chat, queue, store }: { db: Db; clock: Clock; chat: Chat; queue: Queue; store: GoalStore },
  claims: ClaimRegistry,
): GoalStateMachine {
  const timers = new Map<string, () => void>()
  ctx.onStop(() => timers.forEach((cancel) => cancel()))

  const getDefaultBudgets = (): Budgets => ({
    turnBudget: ctx.config.turnBudget,
    timeBudgetMinutes: ctx.config.timeBudgetMinutes,
  })

  function getRow(chatId: string): GoalRow {
    const now = clock.now()
    const row = store.get(chatId)
    if (row)
      return { ...row, ...addElapsedTime(row, Math.max(0, now - Math.max(row.asOf, row.suspendedUntil))), asOf: now }
    chat.assertExists(chatId)
    return { ...createEmptyGoal(getDefaultBudgets()), revision: 0, news: null, asOf: now }
  }

  const getGoal = (chatId: string): Goal => ({ ...toGoal(getRow(chatId)), ...claims.getGoalFields(chatId) })

  function getView(chatId: string, goal = getGoal(chatId)): Goal {
    if (goal.status === 'none') return goal
    const entries = ctx.all(GoalFields).map((field) => [field.name, field.getValue(chatId, goal)])
    return { ...Object.fromEntries(entries.filter(([, value]) => value !== undefined)), ...goal }
  }

  function getOwnerMarkdown(chatId: string): string {
    const { goalId, markdown } = getRow(chatId)
    return store.findOwnerMarkdown(chatId, goalId) ?? markdown
  }

  const applyTransition: GoalStateMachine['applyTransition'] = (chatId, author, transition, expectedRevision) => {
    const previousRow = getRow(chatId)
    if (expectedRevision !== undefined && expectedRevision !== previousRow.revision) {
      const message = `The goal has changed: it is at revision ${previousRow.revision}, not ${expectedRevision}. Read it again first.`
      throw new BackchannelError('conflict', 'stale_revision', message, toGoal(previousRow))
    }
    const nextState = transition(previousRow)
    if (nextState === previousRow) return toGoal(previousRow)

    const updatedRow: GoalRow = { ...previousRow, ...nextState }
    const isRevised =
      updatedRow.status !== previousRow.status ||
      updatedRow.markdown !== previousRow.markdown ||
      updatedRow.note !== previousRow.note ||
      !isDeepStrictEqual(getGateValues(updatedRow), getGateValues(previousRow))
    if (isRevised)
      Object.assign(updatedRow, { revision: previousRow.revision + 1, news: author === 'agent' ? null : 'untold' })
    updatedRow.goalId ||= updatedRow.revision
    store.save(chatId, updatedRow)

    const hold = getQueueHold(updatedRow, author === 'budget')
    // A server update without a revision, such as a suspension, must not turn the owner's Pause into a halt.
    if (hold && (isRevised || author !== 'budget')) queue.addHold(chatId, hold)
    if (isRevised) publishRevision(chatId, author, previousRow, updatedRow)
    // Last, because it may release a queued goal, which is the next revision.
    if (!hold) queue.removeHold(chatId, HOLD_NAME)
    chat.refresh(chatId)
    db.afterCommit(() => scheduleTimeBudgetCheck(chatId))
    if (updatedRow.goalId !== previousRow.goalId || isDeepStrictEqual(updatedRow.options, previousRow.options))
      return toGoal(updatedRow)
    ctx.call(GoalOptionsChanged, { chatId })
    // A listener may have paused the goal.
    return toGoal(getRow(chatId))
  }

  function publishRevision(chatId: string, author: GoalAuthor, previousRow: GoalRow, goal: GoalRow): void {
    const { revision, status, note } = goal
    const markdown = goal.markdown && goal.markdown !== previousRow.markdown ? goal.markdown : null
    store.addRevision(chatId, { revision, at: goal.asOf, by: author, status, note, markdown })
    if (markdown) chat.suggestTitle(chatId, markdown)
    // A turn that ends with the goal paused or cleared must not count as a completed request.
    if (isInProgress(previousRow) && !isInProgress(goal)) queue.setRequestOpen(chatId, status === 'completed')
    if (author === 'budget')
      chat.postEntry(chatId, {
        role: 'warning',
        label: 'Goal paused',
        text: `${note} Resume gives it ${describeExhaustedBudget(goal) ? 'a new one' : 'another try'}.`,
      })
    else if (author === 'agent' && status !== 'active') {
      chat.postEntry(chatId, {
        role: 'agent',
        label: `Goal ${status}`,
        text: note ?? 'The agent gave no summary.',
        ...(status === 'completed' && { kind: 'goal.completed', data: { revision } }),
      })
    }
    ctx.call(GoalChanged, { chatId, goal: getView(chatId, toGoal(goal)), by: author })
  }

  function scheduleTimeBudgetCheck(chatId: string): void {
    timers.get(chatId)?.()
    timers.delete(chatId)
    const goal = store.get(chatId) && getRow(chatId)
    if (goal?.status !== 'active' || getRemainingMs(goal) === Infinity) return
    const suspendedMs = Math.max(0, goal.suspendedUntil - goal.asOf)
    const activeMs = Math.min(Math.max(0, Math.ceil(getRemainingMs(goal))), CHECKPOINT_INTERVAL_MS)
    timers.set(
      chatId,
      clock.after(suspendedMs + activeMs, () => pauseIfOutOfTime(chatId)),
    )
  }

  function pauseIfOutOfTime(chatId: string): void {
    const pauseIfExhausted = (goal: GoalState): GoalState =>
      getRemainingMs(goal) <= 0 ? applyPause(goal, describeExhaustedBudget(goal)!) : goal
    db.writeWithRetry(() => {
      store.saveActiveTime(chatId, clock.now())
      if (store.get(chatId)) applyTransition(chatId, 'budget', pauseIfExhausted)
      db.afterCommit(() => scheduleTimeBudgetCheck(chatId))
    }).catch((err: unknown) => ctx.log.error({ err, chatId }, 'failed to pause a goal that exceeded its time budget'))
  }

  return {
    getRow,
    get: getGoal,
    getView,
    getOwnerMarkdown,
    getDefaultBudgets,
    applyTransition,
    scheduleTimeBudgetCheck,
  }
}
