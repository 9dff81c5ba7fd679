import { Type, type TObject, type TProperties, type TSchema } from '../../kernel/index.ts'
import { chatId, expectedStopCount } from './chat-actions.ts'
import { Goal, GoalRevision, TimeBudget, TurnBudget, type KnownGoalOptions } from './goal-state.ts'
import { action, allowWidget, type ActionSpec } from './owner-actions.ts'

const target = { chatId, expectedRevision: Type.Optional(Type.Integer({ minimum: 0 })) }

type OptionSchema<Value> = ReturnType<typeof Type.Optional<ReturnType<typeof Type.Unsafe<Value | null>>>>
type OptionSchemas = { [Name in keyof KnownGoalOptions]: OptionSchema<KnownGoalOptions[Name]> }

/** An action that also accepts the keys of `GoalOptions`, which its handler validates. */
export const actionWithGoalOptions = <Input extends TProperties, Output extends TSchema>(
  description: string,
  input: Input,
  output: Output,
): ActionSpec<TObject<Input & OptionSchemas>, Output> => ({
  description,
  input: Type.Object(input as Input & OptionSchemas),
  output,
})

export const goalActions = {
  'goal.get': action("Returns the chat's goal.", { chatId }, Goal),
  'goal.set': allowWidget(
    'write',
    actionWithGoalOptions(
      'Updates the goal without changing its status, or creates a paused goal. Also accepts the goal options of running plugins, except from the widget.',
      {
        ...target,
        markdown: Type.String(),
        turnBudget: Type.Optional(TurnBudget),
        timeBudgetMinutes: Type.Optional(TimeBudget),
        /** The budgets that the client last read. A change of budgets alone does not increment `revision`. */
        expectedBudgets: Type.Optional(
          Type.Object(
            { turnBudget: TurnBudget, timeBudgetMinutes: Type.Optional(TimeBudget) },
            { additionalProperties: false },
          ),
        ),
      },
      Goal,
    ),
  ),
  'goal.run': allowWidget(
    'write',
    action(
      'Starts or resumes the goal. This clears a Stop and resets an exhausted budget.',
      { ...target, expectedStopCount },
      Goal,
    ),
  ),
  'goal.pause': allowWidget('write', action('Pauses the goal. The queue stays held.', target, Goal)),
  'goal.clear': allowWidget('write', action('Removes the goal and its hold on the queue.', target, Goal)),
  'goal.restore': allowWidget(
    'write',
    action(
      'Undoes `goal.clear`, with the status, budgets and counts, if the goal has not changed since.',
      target,
      Goal,
    ),
  ),
  'goal.history': allowWidget(
    'read',
    action(
      'Lists up to 50 revisions, newest first.',
      { chatId, before: Type.Optional(Type.Integer()) },
      Type.Object({ revisions: Type.Array(GoalRevision) }),
    ),
  ),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof goalActions> {}
}
