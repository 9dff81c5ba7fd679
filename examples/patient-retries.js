// Replaces the retry policy with one for an unattended machine: it retries for about two days.
import { definePlugin } from 'backchannel'
import { Retries } from 'backchannel/contracts'

const MINUTE_MS = 60_000

export default definePlugin({
  name: 'retries',
  provides: Retries,
  setup: () => ({
    delayMs(failures) {
      const shouldStop = ['needs_owner', 'cancelled'].includes(failures.at(-1)) || failures.length > 50
      return shouldStop ? undefined : Math.min(2 ** failures.length, 60) * MINUTE_MS
    },
    graceMs: () => 5 * MINUTE_MS,
  }),
})
