// Counts wakes by outcome. A wake whose run failed counts as `failed`, whichever of the two is reported first.
import type { PluginContext } from '../../../kernel/index.ts'
import { AgentEnded, ChatDeleted, WakeEnded, type Clock } from '../../contracts/index.ts'
import { formatDay } from '../../lib/days.ts'
import type { StatisticsStore } from './store.ts'

const FAILED_OUTCOME = { state: 'failed', reason: '' } as const

export function countWakes(ctx: PluginContext, clock: Clock, store: StatisticsStore): void {
  ctx.on(WakeEnded, ({ chatId, wake: { state, reason = '', at } }) => {
    const day = formatDay(clock.now())
    if (state !== 'accepted' && state !== 'uncertain') return store.addWakeCount(day, { state, reason }, 1)

    const run = store.takeRun(chatId)
    const hasEnded = run !== undefined && (run.state === 'failed' || run.state === 'ended') && run.at >= at
    store.addWakeCount(day, hasEnded && run.state === 'failed' ? FAILED_OUTCOME : { state, reason }, 1)
    if (!hasEnded) store.saveRun(chatId, { state, at: clock.now() })
  })

  ctx.on(AgentEnded, ({ chatId, ending: exitReason }) => {
    const run = store.takeRun(chatId)
    const hasFailed = exitReason.kind === 'failed'
    if (run?.state !== 'accepted' && run?.state !== 'uncertain') {
      store.saveRun(chatId, { state: hasFailed ? 'failed' : 'ended', at: clock.now() })
    } else if (hasFailed) {
      store.addWakeCount(formatDay(run.at), { state: run.state, reason: '' }, -1)
      store.addWakeCount(formatDay(run.at), FAILED_OUTCOME, 1)
    }
  })

  ctx.on(ChatDeleted, ({ chatId }) => void store.takeRun(chatId))
}
