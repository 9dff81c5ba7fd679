import type { SummaryContribution, SummaryContributor, WakeIndicator } from '../../contracts/index.ts'
import type { WakeScheduler } from './scheduler.ts'

const EFFECTS_BY_INDICATOR: Record<WakeIndicator, Omit<SummaryContribution, 'fields'>> = {
  ready: { agentState: 'available' },
  asleep: { agentState: 'exited' },
  waking: { status: 'waking' },
  deferred: { status: 'deferred' },
  retrying: { status: 'retrying' },
  attention: { status: 'needs_owner' },
}

/** Adds the `wake` field to a chat's summary, and sets its effect on the status. */
export const createSummaryContributor = (scheduler: WakeScheduler): SummaryContributor => ({
  name: 'wake',
  getContribution(chatId) {
    const wake = scheduler.getMark(chatId)
    return wake && { fields: { wake }, ...EFFECTS_BY_INDICATOR[wake] }
  },
  listChatsNeedingOwner: scheduler.listChatsNeedingAttention,
})
