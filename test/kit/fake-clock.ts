import { setImmediate } from 'node:timers/promises'
import { definePlugin, type Plugin } from '../../kernel/index.ts'
import { Clock, ClockJumped } from '../../plugins/contracts/index.ts'

/** Enough event loop iterations for a commit, its after-commit events and their listeners to run. */
const FLUSH_ITERATIONS = 6

export interface FakeClock extends Clock {
  /** Advances the time by `ms` and synchronously fires the due timers, in order. */
  advance(ms: number): void
  /** Like `advance`, but yields to the event loop after each timer. `pass(0)` only flushes pending callbacks. */
  pass(ms: number): Promise<void>
  /** Changes the time and calls `ClockJumped`, but fires no timer, as after system sleep or a clock change. */
  jump(ms: number): void
  plugin: Plugin
}

export function createFakeClock(startMs = Date.UTC(2030, 0, 1, 12)): FakeClock {
  const timers = new Set<{ dueAt: number; callback(): void }>()
  let elapsedMs = 0
  let offsetMs = startMs
  let emitClockJumped: ((ms: number) => void) | undefined

  function fireNextTimer(endMs: number): boolean {
    let nextTimer: { dueAt: number; callback(): void } | undefined
    for (const timer of timers)
      if (timer.dueAt <= endMs && timer.dueAt < (nextTimer?.dueAt ?? Infinity)) nextTimer = timer
    elapsedMs = Math.max(elapsedMs, nextTimer?.dueAt ?? endMs)
    if (nextTimer) timers.delete(nextTimer)
    nextTimer?.callback()
    return !!nextTimer
  }

  const clock: FakeClock = {
    now: () => offsetMs + elapsedMs,
    after(ms, callback) {
      const timer = { dueAt: elapsedMs + ms, callback }
      timers.add(timer)
      return () => void timers.delete(timer)
    },
    advance(ms) {
      const endMs = elapsedMs + ms
      while (fireNextTimer(endMs));
    },
    async pass(ms) {
      const endMs = elapsedMs + ms
      do for (let iteration = 0; iteration < FLUSH_ITERATIONS; iteration++) await setImmediate()
      while (fireNextTimer(endMs))
    },
    jump(ms) {
      offsetMs += ms
      emitClockJumped?.(ms)
    },
    plugin: definePlugin({
      name: 'clock',
      provides: Clock,
      setup(ctx): Clock {
        emitClockJumped = (ms) => ctx.call(ClockJumped, { ms })
        ctx.onStop(() => {
          timers.clear()
          emitClockJumped = undefined
        })
        return clock
      },
    }),
  }
  return clock
}
