import { definePlugin, optional } from '../../../kernel/index.ts'
import { Clock, Db, DeferralsChanged, DriverRegistry, implement, Notifications } from '../../contracts/index.ts'
import { OwnerActions, usageLimitActions, UsageLimitCleared, UsageLimitReached } from '../../contracts/index.ts'
import { UsageLimits, WakeDeferrers, type ActiveLimit } from '../../contracts/index.ts'
import { formatDateTime } from '../../lib/format-time.ts'
import { getAgentTitle } from '../../lib/agent-title.ts'
import { applyReport, getJitterMs, MAX_UNATTENDED_WAIT_MS } from './rules.ts'
import { openStore } from './store.ts'

export default definePlugin({
  name: 'usage-limits',
  provides: UsageLimits,
  needs: { db: Db, clock: Clock, driverRegistry: DriverRegistry, notifications: optional(Notifications) },
  setup(ctx, { db, clock, driverRegistry, notifications }) {
    const store = openStore(db)
    const getTitle = (agent: string): string => getAgentTitle(driverRegistry, agent)
    const isDistant = (until: number): boolean => until - clock.now() > MAX_UNATTENDED_WAIT_MS

    function describeLimit({ agent, until }: ActiveLimit): string {
      const text = `${getTitle(agent)} is at its usage limit until ${formatDateTime(until)}.`
      return isDistant(until) ? `${text} To go on sooner, choose another agent or raise the limit.` : text
    }

    ctx.add(WakeDeferrers, {
      name: 'usage-limit',
      getDeferral({ chatId, agent }) {
        const limit = store.findLimit(agent)
        if (!limit) return undefined
        const until = limit.until + getJitterMs(chatId)
        if (until <= clock.now()) return undefined
        const needsOwner = isDistant(limit.until)
        const text = needsOwner ? describeLimit({ agent, ...limit }) : `${getTitle(agent)} is at its usage limit.`
        return { text, until, needsOwner, canEnd: true, canPause: true, suspendsTimeBudget: true }
      },
      endDeferral({ agent }) {
        store.removeLimit(agent)
        ctx.call(DeferralsChanged, {})
        db.afterCommit(() => ctx.call(UsageLimitCleared, { agent }))
      },
    })
    ctx.add(
      OwnerActions,
      ...implement(usageLimitActions, {
        'usage.listActiveLimits': () => ({ limits: store.listActiveLimits(clock.now()) }),
      }),
    )

    return {
      getActiveLimit(agent) {
        const until = store.findLimit(agent)?.until ?? 0
        return until > clock.now() ? { agent, until } : undefined
      },
      recordLimit: ({ agent, chatId, resetsAt }) =>
        db.transaction(() => {
          const now = clock.now()
          const previousState = store.findLimit(agent)
          const state = applyReport(previousState, resetsAt, now)
          const limit = state && { agent, until: state.until }
          db.afterCommit(() => ctx.call(UsageLimitReached, { agent, chatId, limit }))
          if (!state || !limit) return undefined
          store.saveLimit(agent, state)
          ctx.call(DeferralsChanged, {})
          const wasLimited = !!previousState && previousState.until > now
          const shouldAlert = wasLimited
            ? isDistant(state.until) && !isDistant(previousState.until)
            : !state.repeatCount
          if (shouldAlert)
            notifications?.notify({ chatId, event: 'errors', headline: 'Usage limit', text: describeLimit(limit) })
          return limit
        }),
    }
  },
})
