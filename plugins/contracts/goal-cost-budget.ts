import { service } from '../../kernel/index.ts'

/** Its provider adds the goal option `costBudgetUsd`. */
export interface GoalCostBudget {
  /** Returns the reported cost that counts against the budget of the chat's goal. */
  getUsedCostUsd(chatId: string): number
}

export const GoalCostBudget = service<GoalCostBudget>('goal-cost-budget@1')

declare module './goal-state.ts' {
  interface KnownGoalOptions {
    /** The goal pauses once its agent has reported this much cost. */
    costBudgetUsd: number
  }
  interface KnownGoalFields {
    /** Present if the goal has a `costBudgetUsd`. */
    usedCostUsd: number
  }
}
