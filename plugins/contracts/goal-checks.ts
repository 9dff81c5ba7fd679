import { service, Type, type Static } from '../../kernel/index.ts'
import { chatId } from './chat-actions.ts'
import { action } from './owner-actions.ts'

/** One run of a goal's check command. It passed if `exitCode` is 0. */
export const CheckResult = Type.Object({
  command: Type.String(),
  /** `null` if the command timed out, was ended by a signal or could not be started. */
  exitCode: Type.Union([Type.Integer(), Type.Null()]),
  /** How it ended, as a phrase: "exited with code 1". */
  description: Type.String(),
  /** The end of its stdout and stderr. */
  output: Type.String(),
  /** The revision of the goal for which it ran. */
  revision: Type.Integer(),
  durationMs: Type.Integer(),
})
export type CheckResult = Static<typeof CheckResult>

/** Has no members: its provider adds the goal option `checkCommand`, the field `lastCheck` and `goalCheckActions`. */
export const GoalChecks = service<object>('goal-checks@1')

export const goalCheckActions = {
  'goal.getCheckDefaults': action(
    "Returns the check command that was last set in the chat's project, and the directory in which a check would run.",
    { chatId },
    Type.Object({ checkCommand: Type.Optional(Type.String()), directory: Type.Optional(Type.String()) }),
  ),
}

declare module './goal-state.ts' {
  interface KnownGoalOptions {
    checkCommand: string
  }
  interface KnownGoalFields {
    lastCheck: CheckResult
  }
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof goalCheckActions> {}
}
