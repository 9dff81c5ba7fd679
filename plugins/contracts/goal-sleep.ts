import { service } from '../../kernel/index.ts'

export interface Sleep {
  until: number
  /** The agent's text. */
  reason: string
}

/** Its provider adds the agent tool `goal_sleep`, and defers wakes as the deferrer `goal-sleep`. */
export interface GoalSleep {
  getSleep(chatId: string): Sleep | undefined
}

export const GoalSleep = service<GoalSleep>('goal-sleep@1')

declare module './goal-state.ts' {
  interface KnownGoalFields {
    sleep: Sleep
  }
}
