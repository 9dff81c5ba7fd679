// Keeps a part of each plan window for the owner, by deferring the wakes that only start or continue a goal.
import { definePlugin, Type } from '../../../kernel/index.ts'
import { Clock, DeferralsChanged, DriverRegistry, PlanLimitsReported } from '../../contracts/index.ts'
import { Usage, WakeDeferrers } from '../../contracts/index.ts'
import { getAgentTitle } from '../../lib/agent-title.ts'

const ReserveConfig = Type.Object(
  {
    reservePercent: Type.Number({
      minimum: 0,
      maximum: 99,
      default: 0,
      title: 'Leave this much of my plan (%)',
      description:
        "A goal waits for the reset once no more than this is left of a window of its agent's plan. Your own messages are always sent.",
    }),
  },
  { title: 'Chats & goals' },
)

export default definePlugin({
  name: 'usage-reserve',
  needs: { clock: Clock, usage: Usage, driverRegistry: DriverRegistry },
  config: { at: 'goals', schema: ReserveConfig },
  setup(ctx, { clock, usage, driverRegistry }) {
    ctx.add(WakeDeferrers, {
      name: 'usage-reserve',
      getDeferral({ agent, isUnattended }) {
        const { reservePercent } = ctx.config
        if (!isUnattended || reservePercent === 0) return undefined
        const [limit] = usage
          .listLimits(agent)
          .map(({ window, usedPercent = 0, resetsAt = Infinity }) => ({ window, usedPercent, resetsAt }))
          .filter(({ usedPercent, resetsAt }) => usedPercent >= 100 - reservePercent && resetsAt > clock.now())
          .toSorted((first, second) => second.resetsAt - first.resetsAt)
        if (!limit) return undefined
        const title = getAgentTitle(driverRegistry, agent)
        const text = `The last ${reservePercent}% of your ${title} plan (${limit.window}) is reserved for you.`
        return limit.resetsAt === Infinity
          ? { text: `${text} It reported no reset time.`, needsOwner: true, canEnd: true, suspendsTimeBudget: true }
          : { text, until: limit.resetsAt, canEnd: true, canPause: true, suspendsTimeBudget: true }
      },
    })
    ctx.on(PlanLimitsReported, () => {
      if (ctx.config.reservePercent > 0) ctx.call(DeferralsChanged, {})
    })
  },
})
