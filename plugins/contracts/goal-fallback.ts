import { service } from '../../kernel/index.ts'

/** Its provider adds the goal option `fallbackAgent`. */
export interface GoalFallback {
  /** Returns the agent that the chat will return to, while a fallback agent has taken over. */
  getOriginalAgent(chatId: string): string | undefined
}

export const GoalFallback = service<GoalFallback>('goal-fallback@1')

declare module './goal-state.ts' {
  interface KnownGoalOptions {
    /** The agent that takes over this goal when the chat's agent reaches its usage limit. */
    fallbackAgent: string
  }
}
