import { collection, findInvalidField, type TSchema } from '../../kernel/index.ts'
import type { Goal } from './goal-state.ts'

/** An agent's `goal_finish(completed)`, which is being verified. */
export interface GoalClaim {
  chatId: string
  goal: Goal
  /** As `Goals.getGoalId`. */
  goalId: number
  /** The objective as the owner last wrote it. It differs from `goal.markdown` after the agent's `goal_set`. */
  ownerMarkdown: string
  summary?: string
  /** Aborts when the goal is revised, the chat is handed off or deleted, or the service stops. */
  signal: AbortSignal
  /** Reports that the gate waits until the timestamp `until`, which the time budget excludes, or that it no longer does. */
  setWait(wait: { text: string; until: number } | undefined): void
}

/**
 * `feedback` is given to the agent. With `pauseReason` the goal is paused, and otherwise it stays active. If the agent
 * made a work call during the claim, `haveFilesChanged` is called after the last gate, and `true` discards the pass.
 */
export type GateResult =
  | { isPassed: true; haveFilesChanged?(): Promise<boolean> }
  | { isPassed: false; feedback?: string; pauseReason?: string }

/**
 * A field of `goal.set` and `goal.enqueue` that no agent or widget can write. Its value is stored with the goal and
 * returned in `Goal`. An omitted field keeps the value of an unfinished goal; `null` and a blank string remove it.
 */
export interface GoalOption {
  name: string
  schema: TSchema
  /** A goal that the agent sets after a completed one keeps this value. */
  isInherited?: boolean
  /** Throws a `BackchannelError` if `value` cannot be used in this chat. */
  validate?(value: never, chatId: string): void
  /** Runs inside the transaction in which the owner sets `value`. */
  onSave?(value: never, chatId: string): void
  /**
   * A goal that has this option completes only if `verify` passes, and never while the plugin is not running. Gates run
   * one at a time, in ascending `order`, until one fails. A rejection pauses the goal.
   */
  gate?: { order: number; verify(claim: GoalClaim): Promise<GateResult> }
}

export const GoalOptions = collection<GoalOption>('goals.options@1', 'name', (option) =>
  findInvalidField(option, { name: 'string', schema: 'object' }),
)

/** A read-only field of the goal that actions, tools and the `goal` chat detail return. `Chat.refresh` publishes it. */
export interface GoalField {
  name: string
  /** Not called if the chat has no goal. */
  getValue(chatId: string, goal: Goal): unknown
}

export const GoalFields = collection<GoalField>('goals.fields@1', 'name', (field) =>
  findInvalidField(field, { name: 'string', getValue: 'function' }),
)
