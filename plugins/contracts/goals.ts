import { hook, service } from '../../kernel/index.ts'
import type { Goal, GoalAuthor } from './goal-state.ts'

/** The input of `goal.set`, validated. It can be stored as JSON. A missing budget takes its default. */
export interface GoalDefinition {
  markdown: string
  turnBudget?: number
  timeBudgetMinutes?: number | null
  options: Record<string, unknown>
  /** As `Goal.gates`. */
  gates: string[]
}

/**
 * Its provider also adds `goalActions`, the `goal` chat detail and handoff context, and the agent tools `goal_read`,
 * `goal_set`, `goal_resume` and `goal_finish`. Each write joins the caller's transaction, if there is one.
 */
export interface Goals {
  /** Returns the goal with its options, and without `GoalFields`. */
  getGoal(chatId: string): Goal
  /** Identifies the goal within its chat: the revision that created it. Edits and status changes keep it. */
  getGoalId(chatId: string): number
  /** The objective as the owner last wrote it, or the current one if the agent created the goal. */
  getOwnerMarkdown(chatId: string): string
  /** Validates the objective, budgets and options in `fields`. A field that is omitted keeps its value in `base`. */
  defineGoal(chatId: string, fields: { markdown: string }, base?: GoalDefinition): GoalDefinition
  /** Creates an active goal as the owner, with renewed budgets. Throws `goal_exists` if one is unfinished. */
  startGoal(chatId: string, definition: GoalDefinition): void
  /**
   * Call before prompting an agent to continue an active goal. Pauses the goal if the next turn would exceed a budget,
   * or if the last three turns were idle. Idle turns do not block a prompt with `hasOwnerMessage`.
   */
  enforceLimits(chatId: string, prompt?: { hasOwnerMessage?: boolean }): Goal
  /**
   * Records that the agent was prompted to continue `revision`. That begins a turn, unless it is the first notice of
   * that revision.
   */
  recordContinuation(chatId: string, revision: number): void
  /**
   * Records that the agent has begun a turn of the goal with no work call so far. A work call, a handoff or a revision
   * that is not the agent's resets the count.
   */
  recordIdleTurn(chatId: string): void
  /** Pauses an active or blocked goal, and shows `reason` to the owner. */
  pauseGoal(chatId: string, reason: string): void
  /** Removes the reason of a paused goal, which stays paused. */
  clearPauseReason(chatId: string): void
  /** Stops counting the goal's active time until the timestamp `until`. A timestamp in the past resumes it now. */
  suspendTimeBudget(chatId: string, until: number): void
  /** Resets the count of idle turns, and makes the next prompt continue the current turn instead of beginning one. */
  exemptTurn(chatId: string): void
}

export const Goals = service<Goals>('goals@2')

/** The goal has a new revision. `goal` includes `GoalFields`. Runs inside that transaction. */
export const GoalChanged = hook<{ chatId: string; goal: Goal; by: GoalAuthor }>('goals.changed@1')

declare module './chat.ts' {
  interface KnownDetails {
    goal: Goal
  }
}
