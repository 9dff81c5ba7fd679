import { definePlugin } from '../../../kernel/index.ts'
import { Retries } from '../../contracts/index.ts'
import { getSchedules, RetriesConfig } from './config.ts'
import { applyJitter, getRetryDelaySeconds } from './policy.ts'

export default definePlugin({
  name: 'retries',
  provides: Retries,
  config: { at: 'agentChat.automation', schema: RetriesConfig },
  setup(ctx) {
    const addJitter = (seconds: number, wakeId: string): number =>
      applyJitter(seconds, ctx.config.retryTimings.jitterPercent, wakeId)

    return {
      delayMs(failures, wakeId) {
        if (!ctx.config.automaticRetries) return undefined
        const seconds = getRetryDelaySeconds(failures, getSchedules(ctx.config))
        return seconds === undefined ? undefined : addJitter(seconds, wakeId)
      },
      graceMs: (wakeId) => addJitter(ctx.config.retryTimings.approvalResumeGraceSeconds, wakeId),
    }
  },
})
