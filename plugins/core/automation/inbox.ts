import type { InboxContributor, WakeStatus } from '../../contracts/index.ts'

const BUTTONS: Record<WakeStatus['controls'][number], { label: string; action: string }> = {
  retry: { label: 'Retry', action: 'wake.retry' },
  continue: { label: 'Continue', action: 'wake.retry' },
  pause: { label: 'Pause retries', action: 'wake.pause' },
  dismiss: { label: 'Dismiss', action: 'wake.dismiss' },
  endDeferral: { label: 'Resume now', action: 'wake.endDeferral' },
}

/** Lists the wakes that have failed, and those that wait for a retry or for the end of a deferral. */
export const createInboxContributor = (getWakeStatus: (chatId: string) => WakeStatus): InboxContributor => ({
  name: 'wake',
  listItems({ id: chatId, wake, stopped }) {
    if (stopped || (wake !== 'attention' && wake !== 'retrying' && wake !== 'deferred')) return []
    const { phase, text, error, until, controls } = getWakeStatus(chatId)
    const item = { key: wake, text: error ?? text, until, buttons: controls.map((control) => BUTTONS[control]) }
    if (wake !== 'attention')
      return [{ ...item, state: 'waiting', label: wake === 'retrying' ? 'Waiting to retry' : 'Waiting to resume' }]
    return [
      phase === 'deferred'
        ? { ...item, state: 'stuck', label: 'Cannot resume' }
        : { ...item, state: 'failed', label: 'Failed' },
    ]
  },
})
