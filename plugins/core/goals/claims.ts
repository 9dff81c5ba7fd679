// The in-memory state of the agents' claims of completion. After a crash the goal is still active, and the agent claims again.
import type { Goal } from '../../contracts/index.ts'

export interface RunningClaim {
  revision: number
  generation: number
  gate: string
  /** Why the gate is waiting, if it is. */
  waitText?: string
  controller: AbortController
  /** The number of `goal_finish` calls that are waiting for the result. */
  waiterCount: number
  /** The agent has ended its turn since its last tool call. */
  hasTurnEnded: boolean
  /** The agent has made a work call since the claim, so it may have changed the files that were verified. */
  hasWorkCall: boolean
  /** Resolves when the result has been saved or discarded. */
  ended: Promise<void>
}

/** Both maps are keyed by chat id. */
export class ClaimRegistry {
  readonly running = new Map<string, RunningClaim>()
  /** The feedback of a failed claim, until the agent has received it. */
  readonly unreadFeedback = new Map<string, string>()

  findActive(chatId: string): RunningClaim | undefined {
    const claim = this.running.get(chatId)
    return claim?.controller.signal.aborted ? undefined : claim
  }

  cancel(chatId: string): void {
    this.unreadFeedback.delete(chatId)
    this.running.get(chatId)?.controller.abort()
  }

  getGoalFields(chatId: string): Pick<Goal, 'runningGate' | 'feedback'> {
    const runningGate = this.findActive(chatId)?.gate
    const feedback = this.unreadFeedback.get(chatId)
    return { ...(runningGate && { runningGate }), ...(feedback && { feedback }) }
  }
}
