import { Type } from '../../../kernel/index.ts'
import { TimeBudget, TurnBudget } from '../../contracts/index.ts'

export const GoalsConfig = Type.Object(
  {
    turnBudget: Type.Unsafe<number>({
      ...TurnBudget,
      default: 100,
      title: 'Turn budget',
      description: 'A new goal pauses after this many turns.',
    }),
    timeBudgetMinutes: Type.Unsafe<number | null>({
      ...TimeBudget,
      default: null,
      title: 'Time budget (minutes)',
      description: 'A new goal pauses after it has been active for this long, if set.',
    }),
  },
  { title: 'Chats & goals' },
)
