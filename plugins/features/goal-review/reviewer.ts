// Prompts the reviewer with a timeout, and waits while it is at its usage limit.
import { getErrorMessage, type PluginContext } from '../../../kernel/index.ts'
import { ClockJumped, UsageLimitCleared } from '../../contracts/index.ts'
import type {
  Clock,
  GoalClaim,
  ReadOnlyPrompt,
  ReadOnlySessions,
  SessionError,
  UsageLimits,
} from '../../contracts/index.ts'
import { waitForTimeout } from '../../lib/clock-wait.ts'

type ReviewOutcome = { reply: string } | { pauseReason: string }

export function createReviewer(
  ctx: PluginContext,
  { clock, sessions, usageLimits }: { clock: Clock; sessions: ReadOnlySessions; usageLimits: UsageLimits | undefined },
) {
  const waiters = new Set<() => void>()
  const notifyWaiters = (): void => waiters.forEach((notify) => notify())
  ctx.on(UsageLimitCleared, notifyWaiters)
  ctx.on(ClockJumped, notifyWaiters)

  /** Resolves at `until`, or earlier if a limit may have ended. Rejects if `signal` aborts. */
  async function waitForReset(until: number, signal: AbortSignal): Promise<void> {
    await waitForTimeout(clock, until - clock.now(), signal, waiters)
    signal.throwIfAborted()
  }

  /** Returns `undefined` if the reviewer has reached a usage limit whose reset time is known. */
  async function promptOnce(prompt: ReadOnlyPrompt, timeoutMinutes: number): Promise<ReviewOutcome | undefined> {
    const { agent, chatId, signal } = prompt
    const timeout = new AbortController()
    const cancelTimer = clock.after(timeoutMinutes * 60_000, () => timeout.abort())
    try {
      return { reply: await sessions.runPrompt({ ...prompt, signal: AbortSignal.any([signal, timeout.signal]) }) }
    } catch (error) {
      signal.throwIfAborted()
      if (timeout.signal.aborted)
        return { pauseReason: `The reviewer, ${agent}, did not answer within ${timeoutMinutes} min.` }
      const { failure } = error as Partial<SessionError>
      if (failure?.cause === 'usage_limit' && usageLimits?.recordLimit({ agent, chatId, resetsAt: failure.resetsAt }))
        return undefined
      return { pauseReason: `The reviewer, ${agent}, failed: ${getErrorMessage(error)}` }
    } finally {
      cancelTimer()
    }
  }

  return async function requestReview(
    claim: GoalClaim,
    prompt: ReadOnlyPrompt,
    timeoutMinutes: number,
  ): Promise<ReviewOutcome> {
    for (;;) {
      const limit = usageLimits?.getActiveLimit(prompt.agent)
      claim.setWait(limit && { text: `The reviewer, ${limit.agent}, is at its usage limit.`, until: limit.until })
      const outcome = limit ? await waitForReset(limit.until, claim.signal) : await promptOnce(prompt, timeoutMinutes)
      if (outcome) return outcome
    }
  }
}
