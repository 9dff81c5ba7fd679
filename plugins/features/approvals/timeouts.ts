// Declines an approval for now if it is unanswered under an active goal.
import type { PluginContext } from '../../../kernel/index.ts'
import { GoalChanged, type Clock, type Db, type Goals } from '../../contracts/index.ts'
import type { DeferredApprovals } from './deferred.ts'
import { TIMEOUT_RESPONSE } from './prompts.ts'
import type { Waiter, Waiters } from './waiters.ts'

interface TimeoutDependencies {
  db: Db
  clock: Clock
  goals?: Goals
  waiters: Waiters
  deferredApprovals: DeferredApprovals
}

/** Returns the function that starts the timeout of a waiter, if its chat has an active goal. */
export function registerTimeouts(
  ctx: PluginContext<{ approvalTimeoutMinutes: number | null }>,
  { db, clock, goals, waiters, deferredApprovals }: TimeoutDependencies,
): (waiter: Waiter) => void {
  const isApplicable = ({ id, chatId, canDeny }: Waiter): boolean =>
    canDeny &&
    waiters.has(id) &&
    ctx.config.approvalTimeoutMinutes !== null &&
    goals?.getGoal(chatId).status === 'active'

  function deferApproval(waiter: Waiter): void {
    const { id, chatId, digest } = waiter
    waiter.cancelTimeout = undefined
    db.writeWithRetry(() => {
      if (!isApplicable(waiter) || !deferredApprovals.add({ id, chatId, digest })) return
      // An owner's decision in the same commit then finds that no caller waits.
      waiter.isTimedOut = true
      db.afterCommit(() => waiters.settle(id, TIMEOUT_RESPONSE))
    }).catch((err: unknown) => ctx.log.error({ err, chatId }, 'failed to defer an approval'))
  }

  function startTimeout(waiter: Waiter): void {
    if (waiter.cancelTimeout || !isApplicable(waiter)) return
    waiter.cancelTimeout = clock.after(ctx.config.approvalTimeoutMinutes! * 60_000, () => deferApproval(waiter))
  }

  ctx.on(GoalChanged, ({ chatId }) => db.afterCommit(() => waiters.listSaved(chatId).forEach(startTimeout)))
  return startTimeout
}
