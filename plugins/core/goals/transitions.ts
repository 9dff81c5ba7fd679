// Transitions of `GoalState`, as pure functions.
import { BackchannelError } from '../../../kernel/index.ts'
import type { GoalStatus, Hold } from '../../contracts/index.ts'

const MAX_TEXT_BYTES = 64 * 1024

export interface GoalState {
  status: GoalStatus
  markdown: string
  /** The summary of a completed goal, or the reason for a blocked or paused one. */
  note: string | null
  turns: number
  activeMs: number
  turnBudget: number
  timeBudgetMinutes: number | null
  /** Usage counted against the budgets. Only the owner resets it, so setting a new goal cannot bypass a budget. */
  usedTurns: number
  usedMs: number
  /** The values of `GoalOptions`, by name. */
  options: Record<string, unknown>
  /** The names of the `options` that gate completion. Stored, so that a gate outlives its plugin. */
  gates: string[]
  /** The revision that created this goal. 0 until the new goal is saved. */
  goalId: number
  suspendedUntil: number
  /** The next prompt continues the current turn. */
  isTurnExempt: boolean
}

export type Budgets = Pick<GoalState, 'turnBudget' | 'timeBudgetMinutes'>

export const createEmptyGoal = (budgets: Budgets): GoalState => ({
  status: 'none',
  markdown: '',
  note: null,
  turns: 0,
  activeMs: 0,
  usedTurns: 0,
  usedMs: 0,
  options: {},
  gates: [],
  goalId: 0,
  suspendedUntil: 0,
  isTurnExempt: false,
  ...budgets,
})

export const isUnfinished = ({ status }: GoalState): boolean => status !== 'none' && status !== 'completed'
export const isInProgress = ({ status }: GoalState): boolean => status === 'active' || status === 'blocked'

export const getRemainingMs = ({ timeBudgetMinutes, usedMs }: GoalState): number =>
  timeBudgetMinutes === null ? Infinity : timeBudgetMinutes * 60_000 - usedMs

/** Returns a message that names the exhausted budget, or undefined if neither is exhausted. */
export function describeExhaustedBudget(goal: GoalState): string | undefined {
  if (getRemainingMs(goal) <= 0) return `Its time budget of ${goal.timeBudgetMinutes} min is spent.`
  return goal.usedTurns >= goal.turnBudget ? `Its budget of ${goal.turnBudget} turns is spent.` : undefined
}

const createConflictError = (code: string, message: string): BackchannelError =>
  new BackchannelError('conflict', code, message)

function requireGoal(goal: GoalState): GoalState {
  if (goal.status === 'none') throw createConflictError('no_goal', 'This chat has no goal. Set one first.')
  return goal
}

export function validateText(text: string, fieldName: string): string {
  if (!/\S/.test(text)) throw new BackchannelError('invalid', 'invalid_input', `${fieldName}: must not be empty`)
  if (Buffer.byteLength(text) <= MAX_TEXT_BYTES) return text.toWellFormed()
  throw new BackchannelError(
    'too_large',
    'goal_too_large',
    `The goal's ${fieldName} is over the limit of 64 KiB. Shorten it.`,
  )
}

const replaceObjective = (goal: GoalState, markdown: string): GoalState =>
  isUnfinished(goal)
    ? { ...goal, markdown }
    : { ...goal, markdown, status: 'paused', note: null, turns: 0, activeMs: 0, goalId: 0 }

const beginTurn = (goal: GoalState): GoalState => ({
  ...goal,
  status: 'active',
  note: null,
  turns: goal.turns + 1,
  usedTurns: goal.usedTurns + 1,
  isTurnExempt: false,
})

export const addElapsedTime = (goal: GoalState, elapsedMs: number): GoalState =>
  goal.status === 'active' ? { ...goal, activeMs: goal.activeMs + elapsedMs, usedMs: goal.usedMs + elapsedMs } : goal

/** Resets budget usage after owner input, unless the goal is active, or is unfinished with budget remaining. */
export function renewBudgets(goal: GoalState): GoalState {
  const exhaustedReason = describeExhaustedBudget(goal)
  if (isUnfinished(goal) && (goal.status === 'active' || !exhaustedReason)) return goal
  return { ...goal, usedTurns: 0, usedMs: 0, note: goal.note === exhaustedReason ? null : goal.note }
}

export function setByOwner(goal: GoalState, markdown: string, budgets: Budgets): GoalState {
  const nextState = {
    ...replaceObjective(isUnfinished(goal) ? goal : renewBudgets(goal), validateText(markdown, 'markdown')),
    ...budgets,
  }
  // Recompute the pause reason, because the budget may have been raised.
  return goal.note === describeExhaustedBudget(goal)
    ? { ...nextState, note: describeExhaustedBudget(nextState) ?? null }
    : nextState
}

export const runByOwner = (goal: GoalState): GoalState =>
  goal.status === 'active' ? goal : beginTurn(renewBudgets(requireGoal(goal)))

export const applyPause = (goal: GoalState, note: string | null): GoalState =>
  isInProgress(goal) ? { ...goal, status: 'paused', note } : goal

export const pauseByOwner = (goal: GoalState): GoalState => applyPause(requireGoal(goal), null)

export function resumeByAgent(goal: GoalState): GoalState {
  if (requireGoal(goal).status === 'active') return goal
  if (goal.status === 'completed')
    throw createConflictError('goal_completed', 'The goal is completed. For more work, call goal_set.')
  const exhaustedReason = describeExhaustedBudget(goal)
  if (exhaustedReason)
    throw createConflictError(
      'budget_spent',
      `${exhaustedReason} Only the owner can renew it: tell them, then call turn_completed.`,
    )
  return beginTurn(goal)
}

export const setByAgent = (goal: GoalState, markdown: string): GoalState =>
  resumeByAgent(replaceObjective(goal, validateText(markdown, 'markdown')))

export function finishByAgent(goal: GoalState, status: 'completed' | 'blocked', note: string | null): GoalState {
  if (isInProgress(requireGoal(goal))) return { ...goal, status, note }
  throw createConflictError(
    'goal_not_active',
    `The goal is ${goal.status}, so it cannot be finished. Report with chat_write instead.`,
  )
}

/** Handles the end of a turn with the goal active: starts the next turn, or pauses if a budget is exhausted. */
export function applyTurnEnd(goal: GoalState): GoalState {
  if (goal.isTurnExempt && getRemainingMs(goal) > 0) return { ...goal, isTurnExempt: false }
  const exhaustedReason = describeExhaustedBudget(goal)
  return exhaustedReason ? applyPause(goal, exhaustedReason) : beginTurn(goal)
}

export const HOLD_NAME = 'goal'

export function getQueueHold(goal: GoalState, isHalted: boolean): Hold | undefined {
  if (goal.status === 'blocked')
    return { name: HOLD_NAME, label: 'the blocked goal', steersByDefault: true, needsOwner: true }
  if (goal.status === 'paused')
    return { name: HOLD_NAME, label: 'the paused goal', needsOwner: isHalted || !!describeExhaustedBudget(goal) }
  return goal.status === 'active' ? { name: HOLD_NAME, label: 'the goal' } : undefined
}
