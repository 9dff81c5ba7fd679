import { Type, type Static } from '../../kernel/index.ts'

/** Any goal but a completed one holds its chat's queue. */
export const GoalStatus = Type.Enum(['none', 'paused', 'active', 'blocked', 'completed'])
export type GoalStatus = Static<typeof GoalStatus>

const CoreGoal = Type.Object({
  status: GoalStatus,
  /** Incremented at every change of objective or status, and never reset. */
  revision: Type.Integer(),
  markdown: Type.String(),
  /** The completion summary, if `status` is `completed`. */
  summary: Type.Optional(Type.String()),
  /** Why the goal is blocked, or why it was paused other than by the owner's Pause. */
  reason: Type.Optional(Type.String()),
  /** The turn count. A turn begins each time the goal is started and each time the agent is prompted to continue it. */
  turns: Type.Integer(),
  turnsLeft: Type.Integer(),
  /** The time spent active, up to `asOf`. */
  activeMs: Type.Integer(),
  asOf: Type.Integer(),
  turnBudget: Type.Integer(),
  timeBudgetMinutes: Type.Optional(Type.Number()),
  /** `activeMs` does not grow until this time. */
  suspendedUntil: Type.Optional(Type.Integer()),
  /** The names of the fields that are options, if there are any. */
  optionNames: Type.Optional(Type.Array(Type.String())),
  /** The names of the options that must pass before the goal completes, if there are any. */
  gates: Type.Optional(Type.Array(Type.String())),
  /** The name of the gate that is verifying the agent's claim of completion. */
  runningGate: Type.Optional(Type.String()),
  /** Why the latest claim of completion failed. Present until a goal tool has returned it. */
  feedback: Type.Optional(Type.String()),
})

/** The values of `GoalOptions`, by name. A contract extends it with `declare module`. */
export interface KnownGoalOptions {}
/** The values of `GoalFields`, by name. A contract extends it with `declare module`. */
export interface KnownGoalFields {}

export type Goal = Static<typeof CoreGoal> & Partial<KnownGoalOptions & KnownGoalFields>
export const Goal = Type.Unsafe<Goal>(CoreGoal)

export const GoalAuthor = Type.Enum(['owner', 'agent', 'budget'])
export type GoalAuthor = Static<typeof GoalAuthor>

export const GoalRevision = Type.Object({
  revision: Type.Integer(),
  at: Type.Integer(),
  by: GoalAuthor,
  status: GoalStatus,
  /** Present only if this revision changed the objective. */
  markdown: Type.Optional(Type.String()),
  /** The summary or the reason. */
  note: Type.Optional(Type.String()),
})
export type GoalRevision = Static<typeof GoalRevision>

export const TurnBudget = Type.Integer({ minimum: 1, maximum: 100_000 })
export const TimeBudget = Type.Union([Type.Number({ exclusiveMinimum: 0, maximum: 525_600 }), Type.Null()])
