import { hook, query } from '../../kernel/index.ts'
import type { AgentNotice } from './delivery.ts'

/** The owner has changed the options of an unfinished goal, which need not raise its revision. Runs inside that transaction. */
export const GoalOptionsChanged = hook<{ chatId: string }>('goals.options-changed@1')

/**
 * Return a notice while the active goal has no work, for a limited time. `turn_completed` then waits instead of beginning
 * a turn, and returns the notice if it times out. End that wait through `TakeAgentNotice`.
 */
export const GoalWaiting = query<{ chatId: string }, AgentNotice>('goals.waiting@1')
