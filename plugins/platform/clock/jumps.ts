import type { PluginContext } from '../../../kernel/index.ts'
import { ClockJumped } from '../../contracts/index.ts'

/** Node is not notified of system sleep or of clock changes, so they are detected by polling. */
const POLL_INTERVAL_MS = 1000
/** Well above the timer delay that a system under load causes. */
const JUMP_THRESHOLD_MS = 30_000

/** Uses only the wall clock, because Node's timers pause during system sleep on some platforms and not on others. */
export function createJumpDetector(ctx: PluginContext): { now: () => number; checkForJump: () => void } {
  let lastCheckedAt = Date.now()
  const isJump = (time: number): boolean => Math.abs(time - lastCheckedAt) > JUMP_THRESHOLD_MS

  function getCurrentTime(): number {
    const time = Date.now()
    return isJump(time) ? lastCheckedAt : time
  }

  function checkForJump(): void {
    const time = Date.now()
    const jumpMs = isJump(time) ? time - lastCheckedAt : 0
    lastCheckedAt = time
    if (!jumpMs) return
    ctx.log.info(`wall clock jumped by ${Math.round(jumpMs / 1000)} s (system sleep or clock change)`)
    try {
      ctx.call(ClockJumped, { ms: jumpMs })
    } catch (err) {
      ctx.log.error({ err }, 'ClockJumped listener failed')
    }
  }

  const timer = setInterval(checkForJump, POLL_INTERVAL_MS).unref()
  ctx.onStop(() => clearInterval(timer))
  return { now: getCurrentTime, checkForJump }
}
