// Tracks the one-shot agent processes, at most one for each chat, and records each exit in its chat.
import { AgentEnded, DriverChanged, type Chat, type Db, type Delivery, type Presence } from '../../contracts/index.ts'
import type { BackgroundProcesses } from './background-processes.ts'
import type { DriverContext } from './config.ts'
import { reportFailure, reportInterruption } from './exit-reports.ts'
import { captureOutput, formatAnswer, formatError, MAX_ANSWER_LENGTH, type ProcessSecrets } from './output.ts'
import { getProcessStartTime } from '../../lib/process-table.ts'
import { terminateRun } from './processes.ts'
import type { AgentProcess } from './spawn.ts'
import type { SessionStore } from './store.ts'

export interface RunTrackerDependencies {
  ctx: DriverContext
  db: Db
  chat: Chat
  delivery: Delivery
  presence: Presence
  store: SessionStore
  backgroundProcesses: BackgroundProcesses
}

type InterruptionKind = 'stopped' | 'interrupted'

interface Run {
  agentName?: string
  generation?: number
  hasPostedMessage?: boolean
  /** Resolves once the run's processes have exited and the write of its exit is queued, so a full disk cannot delay it. */
  interrupt(kind: InterruptionKind): Promise<void>
}

export type RunTracker = ReturnType<typeof createRunTracker>

export function createRunTracker(dependencies: RunTrackerDependencies) {
  const { ctx, db, chat, delivery, presence, store, backgroundProcesses } = dependencies
  const runsByChatId = new Map<string, Run>()

  /** The run stays registered until its exit is committed, so that no other run starts before its answer is saved. */
  function saveExit(chatId: string, reportExit: () => void): void {
    if (ctx.signal.aborted) return
    const run = runsByChatId.get(chatId)
    function removeRun(): void {
      if (runsByChatId.get(chatId) === run) runsByChatId.delete(chatId)
    }
    db.writeWithRetry(() => {
      // Registered first, so that the other `afterCommit` callbacks see that the agent has exited.
      db.afterCommit(removeRun)
      if (!store.get(chatId)) return
      store.update(chatId, { pid: null, processStartTime: null })
      reportExit()
      chat.refresh(chatId)
    })
      .catch((err: unknown) => ctx.log.error({ err, chatId }, "an agent's exit was not saved"))
      .finally(() => {
        removeRun()
        if (!ctx.signal.aborted) ctx.call(DriverChanged)
      })
  }

  function trackProcess(chatId: string, agentName: string, agentProcess: AgentProcess, secrets: ProcessSecrets): void {
    const getStdout = captureOutput(agentProcess.stdout, MAX_ANSWER_LENGTH)
    const { generation } = chat.summary(chatId)
    const releasePresence = presence.markAgentPresent(chatId)
    let interruption: { kind: InterruptionKind; terminated: Promise<void> } | undefined

    function reportExit(exitError: string | undefined): void {
      if (chat.summary(chatId).generation !== generation) return
      if (interruption?.kind === 'interrupted') return reportInterruption(dependencies, chatId)
      if (!interruption) {
        if (exitError) {
          const details = formatError(agentProcess.getStderr().trim() || getStdout(), secrets)
          return reportFailure(dependencies, chatId, { summary: `${agentName} ${exitError}.`, details })
        }
        const answer = !run.hasPostedMessage && formatAnswer(getStdout(), secrets)
        if (answer) chat.postEntry(chatId, { role: 'agent', text: answer })
        store.update(chatId, { state: 'resumable' })
      }
      ctx.call(AgentEnded, { chatId, ending: { kind: interruption?.kind ?? 'clean' } })
      delivery.endTurn(chatId)
    }

    const runCompletion = agentProcess.exited.then(async (exitError) => {
      await interruption?.terminated
      await backgroundProcesses
        .recordGroup(chatId, agentProcess.pid)
        .catch((err: unknown) => ctx.log.warn({ err, chatId }, "an agent's background processes were not listed"))
      try {
        releasePresence()
      } catch (err) {
        ctx.log.debug({ err, chatId }, "the time of an agent's last activity was not saved")
      }
      saveExit(chatId, () => reportExit(exitError))
    })
    const run: Run = {
      agentName,
      generation,
      interrupt(kind) {
        if (agentProcess.isAlive()) interruption ??= { kind, terminated: agentProcess.terminate() }
        return runCompletion
      },
    }
    runsByChatId.set(chatId, run)
  }

  // The output of an earlier service's process cannot be read, so it is terminated and reported as interrupted.
  for (const { chatId, wakeId, pid, processStartTime } of store.listRunning()) {
    const isAlive = (): boolean => getProcessStartTime(pid!) === processStartTime
    let termination: Promise<void> | undefined
    function interruptOrphan(): Promise<void> {
      termination ??= terminateRun(wakeId, { pid: pid!, isAlive }).then(() =>
        saveExit(chatId, () => reportInterruption(dependencies, chatId)),
      )
      return termination
    }
    runsByChatId.set(chatId, { interrupt: interruptOrphan })
    ctx.onReady(() => void interruptOrphan())
  }

  return {
    trackProcess,
    get: (chatId: string) => runsByChatId.get(chatId),
    countByAgent: (agentName: string): number =>
      [...runsByChatId.values()].filter((run) => run.agentName === agentName).length,
    interruptAll: () => Promise.all([...runsByChatId.values()].map((run) => run.interrupt('interrupted'))),
  }
}
