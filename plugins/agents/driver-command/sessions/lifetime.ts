// Interrupts turns, and closes processes that are idle or no longer usable.
import { waitAtMost } from './launch.ts'
import type { InterruptionCause, LiveSession, Needs } from './state.ts'

const IDLE_TIMEOUT_MS = 10 * 60_000
const SILENCE_TIMEOUT_MS = 10 * 60_000
/** These two wait on another process, so they use real time and not the clock service. */
const INTERRUPT_TIMEOUT_MS = 3000
const CLOSE_TIMEOUT_MS = 2000

/** Lets the agent save its state and exit, and terminates it if it does not. Resolves once it has exited. */
export function closeSession(live: LiveSession): Promise<void> {
  async function closeProcess(): Promise<void> {
    await live.session.close().catch(() => {})
    live.process.stdin.end()
    await live.process.exited
  }
  live.cancelTimer?.()
  live.closing ??= waitAtMost(closeProcess(), CLOSE_TIMEOUT_MS).then(() =>
    live.process.isAlive() ? live.process.terminate() : undefined,
  )
  return live.closed
}

export function terminateSession(live: LiveSession): Promise<void> {
  live.closing = live.process.terminate()
  return live.closed
}

/** Ends a session whose chat was deleted or has moved to another conversation. */
export async function retireSession(live: LiveSession): Promise<void> {
  live.isRetired = true
  withdrawApprovals(live)
  if (!live.turn) return closeSession(live)
  // An agent may continue its turn while it handles SIGTERM.
  await waitAtMost(
    live.session.interrupt().catch(() => {}),
    INTERRUPT_TIMEOUT_MS,
  )
  return terminateSession(live)
}

export function withdrawApprovals(live: LiveSession): void {
  const controllers = [...live.openApprovals.values()]
  live.openApprovals.clear()
  for (const controller of controllers) controller.abort()
}

/** Ends the running turn, if any, and terminates the process if the agent does not end it in time. Never rejects. */
export async function interruptTurn(live: LiveSession, cause: InterruptionCause): Promise<void> {
  const { turn } = live
  if (turn?.phase !== 'running') return
  const isFirstRequest = !turn.interruption
  if (turn.interruption !== 'stop') turn.interruption = cause

  const requestInterruption = async (): Promise<boolean> => {
    // An interruption that overtook its turn's prompt would have no effect.
    await turn.pendingWrite
    if (isFirstRequest && turn.phase === 'running') await live.session.interrupt()
    await turn.ended.promise
    return true
  }
  withdrawApprovals(live)
  const hasEnded = await waitAtMost(
    requestInterruption().catch(() => false),
    INTERRUPT_TIMEOUT_MS,
  )
  if (!hasEnded && turn.phase === 'running') await terminateSession(live)
}

/** Closes the process. A turn that this interrupts is resumed by a later wake. */
export async function shutDownSession(live: LiveSession): Promise<void> {
  await interruptTurn(live, 'shutdown')
  await closeSession(live)
}

/** Call it whenever a turn begins or finishes, or background work or an approval ends. */
export function restartTimer(dependencies: Needs<'ctx' | 'db' | 'clock' | 'chat'>, live: LiveSession): void {
  const { clock } = dependencies
  live.cancelTimer?.()
  live.cancelTimer = undefined
  if (live.closing) return

  function checkSilence(): void {
    if (live.openApprovals.size > 0) return
    const silentMs = Math.max(0, clock.now() - live.lastEventAt)
    if (silentMs < SILENCE_TIMEOUT_MS) {
      live.cancelTimer = clock.after(SILENCE_TIMEOUT_MS - silentMs, checkSilence)
      return
    }
    // The next event restarts the timer.
    live.cancelTimer = undefined
    const text = `${live.agent.offer.title} has sent nothing for ${SILENCE_TIMEOUT_MS / 60_000} minutes. It may be running a long command. If it is stuck, press Stop.`
    postWarning(dependencies, live.chatId, text)
  }

  if (live.turn) {
    live.lastEventAt = clock.now()
    live.cancelTimer = clock.after(SILENCE_TIMEOUT_MS, checkSilence)
  } else if (isIdle(live)) live.cancelTimer = clock.after(IDLE_TIMEOUT_MS, () => void closeSession(live))
}

export const isIdle = (live: LiveSession): boolean =>
  !live.turn && !live.closing && !live.hasBackgroundWork && live.openApprovals.size === 0

export function postWarning({ ctx, db, chat }: Needs<'ctx' | 'db' | 'chat'>, chatId: string, text: string): void {
  db.write(() => chat.postEntry(chatId, { role: 'warning', text })).catch((err: unknown) =>
    ctx.log.warn({ err, chatId }, "a session's warning was not saved"),
  )
}
