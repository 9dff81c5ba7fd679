import { definePlugin } from '../../../kernel/index.ts'
import { Clock } from '../../contracts/index.ts'
import { createJumpDetector } from './jumps.ts'

/** Node treats a longer delay as 1 ms. */
const MAX_TIMER_DELAY_MS = 2 ** 31 - 1

export default definePlugin({
  name: 'clock',
  provides: Clock,
  setup(ctx) {
    const { now, checkForJump } = createJumpDetector(ctx)
    const timers = new Set<NodeJS.Timeout>()
    ctx.onStop(() => timers.forEach(clearTimeout))

    function scheduleTimer(delayMs: number, callback: () => void): () => void {
      let cancel = (): void => {
        clearTimeout(timer)
        timers.delete(timer)
      }
      const timer = setTimeout(handleTimeout, Math.min(delayMs, MAX_TIMER_DELAY_MS))
      timers.add(timer)

      function handleTimeout(): void {
        checkForJump()
        // A `ClockJumped` listener may have cancelled this timer during `checkForJump`.
        if (!timers.delete(timer)) return
        try {
          if (delayMs > MAX_TIMER_DELAY_MS) cancel = scheduleTimer(delayMs - MAX_TIMER_DELAY_MS, callback)
          else callback()
        } catch (err) {
          ctx.log.error({ err }, 'timer callback failed')
        }
      }
      return () => cancel()
    }

    return { now, after: scheduleTimer }
  },
})
