import { service, Type } from '../../kernel/index.ts'
import { chatId } from './chat-actions.ts'
import { actionWithGoalOptions } from './goal-actions.ts'
import { TimeBudget, TurnBudget } from './goal-state.ts'

/** The `kind` of a queued goal. The entry's text is the objective, and its `data` the rest of the `GoalDefinition`. */
export const QUEUED_GOAL_KIND = 'goal'

/** Has no members: its provider adds `goalQueueActions`. */
export const GoalQueue = service<object>('goal-queue@1')

const id = Type.String({ minLength: 1, maxLength: 80 })
const fields = {
  chatId,
  id,
  markdown: Type.String(),
  turnBudget: Type.Optional(TurnBudget),
  timeBudgetMinutes: Type.Optional(TimeBudget),
}

export const goalQueueActions = {
  'goal.enqueue': actionWithGoalOptions(
    'Queues a goal, which starts when the queue releases it. Accepts the goal options of `goal.set`. Idempotent by `id`, like `chat.send`.',
    fields,
    Type.Object({ id, state: Type.Enum(['queued', 'saved', 'removed']) }),
  ),
  'goal.editQueued': actionWithGoalOptions(
    'Updates a queued goal whose queue entry is at `expectedRevision`. An omitted budget or option keeps its value.',
    { ...fields, expectedRevision: Type.Integer() },
    Type.Object({}),
  ),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof goalQueueActions> {}
}
