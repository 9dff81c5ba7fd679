// Executes one wake through a driver.
import { getErrorMessage } from '../../../kernel/index.ts'
import type { Driver, Wake, WakeOutcome } from '../../contracts/index.ts'
import { findDirectoryPreparation } from '../../lib/chat-directory.ts'
import {
  beginWake,
  commitNotification,
  commitTurn,
  commitWake,
  recordWakeOutcome,
  createCancellationError,
} from './wake-records.ts'
import type { DueWake } from './rules/state.ts'
import { isDeferrable } from './rules/purpose.ts'
import { formatWakeId, type AutomationDependencies, type WakeSnapshot } from './snapshot.ts'

/** The maximum time between phase reports of a driver. */
export const DRIVER_TIMEOUT_MS = 180_000
/** The time that a driver has to return after an abort. */
const CLEANUP_TIMEOUT_MS = 30_000
/** How long a wake may block a driver that is not concurrent while the chat's directory is prepared. */
const PREPARATION_WAIT_MS = 5000

export interface WakeAttempt {
  /** The last phase that the driver reported. */
  phase?: string
  isCommitted: boolean
  cancel(): void
  /** Resolves once the driver is free for the next wake. */
  released: Promise<void>
}

export function startWakeAttempt(
  dependencies: AutomationDependencies,
  snapshot: WakeSnapshot,
  driver: Driver,
  dueWake: DueWake,
  mcpUrl: string,
): WakeAttempt {
  const { ctx, db, clock, chat, conversations, chatProjects } = dependencies
  const { chatId } = snapshot
  const { agent, address, model, effort, access, state: linkState } = snapshot.inputs.link
  const wakeNumber = (dependencies.store.getLatestWake(chatId)?.number ?? 0) + 1

  /** Reads the store instead of a flag, because the caller's transaction may be open or rolled back. */
  function ensureBegun(): void {
    if (dependencies.store.getLatestWake(chatId)?.number === wakeNumber) return
    db.transaction(() => beginWake(dependencies, snapshot, dueWake, wakeNumber))
  }

  // A concurrent driver with a running agent commits synchronously, and then one transaction serves both writes.
  if (!driver.isConcurrent) ensureBegun()
  const abortController = new AbortController()
  const reportedPhases = new Set<string>()
  let isFinished = false
  let isCancelled = false
  let cancelTimer = clock.after(DRIVER_TIMEOUT_MS, handleTimeout)
  const { promise: released, resolve: release } = Promise.withResolvers<void>()

  const createFailureOutcome = (message: string): WakeOutcome =>
    wakeAttempt.isCommitted ? { kind: 'uncertain', message } : { kind: 'unsent', reason: 'failed', message }
  const createTimeoutOutcome = (): WakeOutcome => createFailureOutcome(`The ${driver.name} driver stopped responding.`)

  function finishAttempt(outcome: WakeOutcome): void {
    // During shutdown the wake stays open; `recoverWake` completes it at the next start.
    if (isFinished || ctx.signal.aborted) return
    isFinished = true
    try {
      db.transaction(() => recordWakeOutcome(dependencies, chatId, outcome, isCancelled))
    } catch (err) {
      ctx.log.error({ err, chatId }, `failed to save the wake outcome; retrying in ${CLEANUP_TIMEOUT_MS} ms`)
      isFinished = false
      clock.after(CLEANUP_TIMEOUT_MS, () => finishAttempt(outcome))
    }
  }

  /** An uncommitted wake cannot be sent after the abort, so its outcome is recorded without waiting for the driver. */
  function abortAttempt(outcomeIfUncommitted: WakeOutcome): void {
    if (abortController.signal.aborted) return
    cancelTimer()
    cancelTimer = clock.after(CLEANUP_TIMEOUT_MS, () => {
      finishAttempt(createTimeoutOutcome())
      release()
    })
    if (!wakeAttempt.isCommitted) finishAttempt(outcomeIfUncommitted)
    abortController.abort(createCancellationError())
  }

  function handleTimeout(): void {
    abortAttempt(createTimeoutOutcome())
  }

  const wakeAttempt: WakeAttempt = {
    isCommitted: false,
    released,
    cancel() {
      isCancelled ||= !abortController.signal.aborted
      abortAttempt({ kind: 'unsent', reason: 'cancelled', message: createCancellationError().message })
    },
  }

  function commitOnce<T>(commit: () => T): T {
    if (wakeAttempt.isCommitted) throw new Error('commit() may be called only once')
    if (isFinished || abortController.signal.aborted) throw createCancellationError()
    const prompt = db.transaction(() => {
      ensureBegun()
      return commit()
    })
    wakeAttempt.isCommitted = true
    return prompt
  }

  const wake: Wake = {
    id: formatWakeId(chatId, wakeNumber),
    chatId,
    agent,
    address,
    model,
    effort,
    access,
    isPairing: dueWake.purpose === 'pairing',
    isManual: dueWake.trigger === 'owner',
    isPatient: isDeferrable(snapshot.state, snapshot.inputs),
    signal: abortController.signal,
    report(phase) {
      if (reportedPhases.has(phase) || abortController.signal.aborted || isFinished) return
      reportedPhases.add(phase)
      wakeAttempt.phase = phase
      cancelTimer()
      cancelTimer = clock.after(DRIVER_TIMEOUT_MS, handleTimeout)
      dependencies.markWakeStateChanged(chatId)
    },
    commit: ({ isNewConversation = false } = {}) =>
      commitOnce(() => commitWake(dependencies, chatId, isNewConversation)),
    commitTurn: (options) => commitOnce(() => commitTurn(dependencies, chatId, options)),
    commitNotification: () => commitOnce(() => commitNotification(dependencies, chatId)),
    bind: () => `${mcpUrl}/${conversations.issueBoundToken(chatId)}`,
  }

  /** Suspends `DRIVER_TIMEOUT_MS`. Resolves with false if the wake must be deferred. */
  async function waitForDirectory(ready: Promise<unknown>): Promise<boolean> {
    wake.report('Preparing the directory')
    cancelTimer()
    const { promise, resolve } = Promise.withResolvers<boolean>()
    if (!driver.isConcurrent) cancelTimer = clock.after(PREPARATION_WAIT_MS, () => resolve(false))
    wake.signal.addEventListener('abort', () => resolve(false))
    const isReady = await Promise.race([promise, ready.then(() => true)])
    if (isReady) wake.report('Starting')
    return isReady
  }

  async function runDriver(): Promise<WakeOutcome> {
    const { project: projectName } = chat.summary(chatId)
    wake.project = projectName ? chatProjects?.getProject(chatId) : undefined
    if (projectName && !wake.project) {
      return {
        kind: 'unsent',
        reason: 'needs_owner',
        message: `Its project "${projectName}" no longer exists. Choose another.`,
      }
    }
    const releasesEntry = snapshot.inputs.backlog.hasQueuedEntry
    const preparation = wake.project && findDirectoryPreparation(ctx, chatId, { releasesEntry })
    if (preparation && !(await waitForDirectory(preparation))) {
      const message = 'Its directory is still being prepared.'
      return { kind: 'unsent', reason: 'cooldown', message, retryAfterMs: 3 * PREPARATION_WAIT_MS }
    }
    const outcome = await (linkState === 'new' && driver.start ? driver.start(wake) : driver.wake(wake))
    const isValidOutcome = outcome.kind === 'unsent' || outcome.kind === 'approved' || wakeAttempt.isCommitted
    return isValidOutcome
      ? outcome
      : createFailureOutcome(`The ${driver.name} driver reported ${outcome.kind} without calling commit().`)
  }

  void runDriver()
    .catch((error: unknown): WakeOutcome => {
      if ((error as { code?: unknown } | undefined)?.code !== createCancellationError().code)
        return createFailureOutcome(getErrorMessage(error))
      isCancelled = true
      return wakeAttempt.isCommitted
        ? createFailureOutcome('It was cancelled while it was being sent.')
        : { kind: 'unsent', reason: 'cancelled', message: getErrorMessage(error) }
    })
    .then((outcome) => {
      cancelTimer()
      finishAttempt(outcome)
      release()
    })
  try {
    ensureBegun()
  } catch (error) {
    // Nothing was saved, so there is no outcome to record. The scheduler evaluates the chat again later.
    isFinished = true
    cancelTimer()
    abortController.abort(createCancellationError())
    throw error
  }
  return wakeAttempt
}

/** Records the outcome of a wake that was in progress when the service last stopped. */
export async function recoverWake(dependencies: AutomationDependencies, chatId: string): Promise<void> {
  const { ctx, db, clock, pairing, driverRegistry, store } = dependencies
  const { number: wakeNumber, state: recordState, agent } = store.getLatestWake(chatId)!
  const address = pairing.getPairing(chatId)?.address
  let outcome: WakeOutcome = { kind: 'unsent', reason: 'cancelled', message: 'Backchannel stopped before it was sent.' }
  if (recordState === 'sending') {
    const recoveredOutcome = await new Promise<WakeOutcome | undefined>((resolve, reject) => {
      clock.after(CLEANUP_TIMEOUT_MS, () => resolve(undefined))
      Promise.resolve(
        driverRegistry
          .findAgent(agent)
          ?.driver.recover?.({ id: formatWakeId(chatId, wakeNumber), chatId, agent, address }),
      ).then(resolve, reject)
    }).catch((err: unknown) => {
      ctx.log.warn({ err, chatId }, 'driver.recover() failed')
      return undefined
    })
    outcome = recoveredOutcome ?? { kind: 'uncertain', message: 'Backchannel stopped while it was being sent.' }
  }
  const isCancelled = outcome.kind === 'unsent' && outcome.reason === 'cancelled'
  if (!ctx.signal.aborted) db.transaction(() => recordWakeOutcome(dependencies, chatId, outcome, isCancelled))
}
