// Runs the gates of a goal whose agent claims completion, and applies the result if the goal is still the same.
import { getErrorMessage, type PluginContext } from '../../../kernel/index.ts'
import {
  ChatChanged,
  ChatDeleted,
  GoalChanged,
  GoalOptions,
  DeferralsChanged,
  WakeDeferrers,
  ProjectChanged,
  StopRequested,
  ToolCalled,
  MessageAdded,
  type Chat,
  type Clock,
  type Db,
  type Delivery,
  type GoalClaim,
  type GateResult,
} from '../../contracts/index.ts'
import type { ClaimRegistry, RunningClaim } from './claims.ts'
import { FILES_CHANGED_FEEDBACK } from './prompts.ts'
import type { RunawayGuard } from './runaway-guard.ts'
import type { GoalStateMachine } from './state-machine.ts'
import type { GoalStore } from './store.ts'
import { applyPause, finishByAgent, isUnfinished } from './transitions.ts'

export type Verifier = ReturnType<typeof createVerifier>

interface Dependencies {
  db: Db
  clock: Clock
  chat: Chat
  delivery: Delivery
  store: GoalStore
  stateMachine: GoalStateMachine
  runawayGuard: RunawayGuard
  claims: ClaimRegistry
}

const createPauseResult = (pauseReason: string): GateResult => ({ isPassed: false, pauseReason })

export function createVerifier(
  ctx: PluginContext,
  { db, clock, chat, delivery, store, stateMachine, runawayGuard, claims }: Dependencies,
) {
  async function runGates(running: RunningClaim, claim: GoalClaim): Promise<GateResult> {
    const names = claim.goal.gates ?? []
    const missingName = names.find((name) => !ctx.find(GoalOptions, name)?.gate)
    if (missingName)
      return createPauseResult(
        `The plugin that verifies ${missingName} is not running. Enable it, or remove ${missingName} from the goal.`,
      )
    const options = names.map((name) => ctx.find(GoalOptions, name)!)
    const passes = []
    for (const { name, gate } of options.sort((first, second) => first.gate!.order - second.gate!.order)) {
      claim.signal.throwIfAborted()
      running.gate = name
      chat.refresh(claim.chatId)
      const gateResult = await gate!.verify(claim)
      if (gateResult.isPassed !== true) return gateResult
      passes.push(gateResult)
    }
    for (const pass of running.hasWorkCall ? passes : [])
      if (await pass.haveFilesChanged?.()) return { isPassed: false, feedback: FILES_CHANGED_FEEDBACK }
    return { isPassed: true }
  }

  /** Runs inside a transaction. The abort signal alone is not enough, since it follows the commit that causes it. */
  function isCurrent(chatId: string, { revision, generation, controller }: RunningClaim): boolean {
    if (controller.signal.aborted || store.get(chatId)?.revision !== revision) return false
    const summary = chat.summary(chatId)
    return summary.generation === generation && !summary.stopped
  }

  function applyGateResult(chatId: string, running: RunningClaim, gateResult: GateResult, note: string | null): void {
    if (!isCurrent(chatId, running)) return
    if (gateResult.isPassed === true) {
      stateMachine.applyTransition(chatId, 'agent', (goal) => finishByAgent(goal, 'completed', note))
      // The goal kept the request open when the turn ended, and no later turn would complete it.
      if (running.hasTurnEnded) return delivery.endTurn(chatId)
    } else {
      const { pauseReason, feedback } = gateResult
      if (pauseReason) stateMachine.applyTransition(chatId, 'budget', (goal) => applyPause(goal, pauseReason))
      if (feedback) db.afterCommit(() => claims.unreadFeedback.set(chatId, feedback))
    }
    if (running.waiterCount > 0) return
    // The agent ended its turn only to wait for this result.
    runawayGuard.resetCount(chatId)
    store.addChangeNotice(chatId)
  }

  async function verifyClaim(running: RunningClaim, claim: GoalClaim): Promise<void> {
    const { chatId, signal } = claim
    const gateResult = await runGates(running, claim).catch((err: unknown) => {
      if (!signal.aborted) ctx.log.error({ err, chatId, gate: running.gate }, 'a goal gate failed')
      return createPauseResult(`${running.gate} could not be verified: ${getErrorMessage(err)}`)
    })
    claim.setWait(undefined)
    if (!signal.aborted) await db.write(() => applyGateResult(chatId, running, gateResult, claim.summary ?? null))
  }

  function startClaim(chatId: string, note: string | null): RunningClaim {
    const previous = claims.running.get(chatId)
    previous?.controller.abort()
    const goal = stateMachine.get(chatId)
    const { goalId } = stateMachine.getRow(chatId)
    const controller = new AbortController()
    const claim: GoalClaim = {
      chatId,
      goal,
      goalId,
      ownerMarkdown: stateMachine.getOwnerMarkdown(chatId),
      summary: note ?? undefined,
      signal: controller.signal,
      setWait: (wait) => updateWait(chatId, running, wait),
    }
    const running: RunningClaim = {
      revision: goal.revision,
      generation: chat.summary(chatId).generation,
      gate: goal.gates![0]!,
      controller,
      waiterCount: 0,
      hasTurnEnded: false,
      hasWorkCall: false,
      // The previous claim's processes must have exited, because both use the same directory.
      ended: Promise.resolve(previous?.ended)
        .then(() => verifyClaim(running, claim))
        .finally(() => removeClaim(chatId, running))
        .catch((err: unknown) => ctx.log.error({ err, chatId }, "failed to save the result of a goal's verification")),
    }
    claims.running.set(chatId, running)
    return running
  }

  function updateWait(chatId: string, running: RunningClaim, wait: Parameters<GoalClaim['setWait']>[0]): void {
    if (!wait && !running.waitText) return
    running.waitText = wait?.text
    if (!store.get(chatId)) return
    const suspendedUntil = Math.ceil(wait?.until ?? 0)
    db.transaction(() => {
      stateMachine.applyTransition(chatId, 'budget', (goal) =>
        isUnfinished(goal) ? { ...goal, suspendedUntil } : goal,
      )
      ctx.call(DeferralsChanged, { chatId })
    })
  }

  function removeClaim(chatId: string, running: RunningClaim): void {
    if (claims.running.get(chatId) !== running) return
    claims.running.delete(chatId)
    if (ctx.signal.aborted || !store.get(chatId)) return
    chat.refresh(chatId)
    db.transaction(() => ctx.call(DeferralsChanged, { chatId }))
  }

  function recordTurnStart(chatId: string): void {
    const running = claims.running.get(chatId)
    if (running) running.hasTurnEnded = false
  }

  ctx.add(WakeDeferrers, {
    name: 'goal-verification',
    getDeferral({ chatId, isUnattended }) {
      const running = isUnattended ? claims.findActive(chatId) : undefined
      return (
        running && { text: running.waitText ?? 'The goal is being verified.', suspendsTimeBudget: !!running.waitText }
      )
    },
  })
  ctx.on(ToolCalled, ({ chatId, isWork }) => {
    recordTurnStart(chatId)
    const running = claims.running.get(chatId)
    if (running && isWork) running.hasWorkCall = true
  })
  ctx.on(MessageAdded, ({ chatId, message }) => {
    if (message.role === 'user') recordTurnStart(chatId)
  })
  ctx.on(StopRequested, ({ chatId }) => claims.cancel(chatId))
  ctx.on(GoalChanged, ({ chatId }) => db.afterCommit(() => claims.cancel(chatId)))
  ctx.on(ChatDeleted, ({ chatId }) => db.afterCommit(() => claims.cancel(chatId)))
  ctx.on(ProjectChanged, ({ chatId }) => claims.cancel(chatId))
  ctx.on(ChatChanged, ({ id, generation }) => {
    const running = claims.running.get(id)
    if (running && running.generation !== generation) claims.cancel(id)
  })
  ctx.signal.addEventListener('abort', () => claims.running.keys().forEach((chatId) => claims.cancel(chatId)))
  ctx.onStop(() => Promise.all(claims.running.values().map(({ ended }) => ended)))

  return {
    /**
     * Starts verifying `revision`, unless it is stale, is being verified or has unread feedback. Resolves when it ends,
     * when `signal` aborts, or after `timeoutMs`.
     */
    async waitForClaim(
      { chatId, revision, note }: { chatId: string; revision: number; note: string | null },
      timeoutMs: number,
      signal: AbortSignal,
    ): Promise<void> {
      if (store.get(chatId)?.revision !== revision || claims.unreadFeedback.has(chatId) || ctx.signal.aborted) return
      const running = claims.findActive(chatId) ?? startClaim(chatId, note)
      const timeout = Promise.withResolvers<void>()
      const endWait = (): void => timeout.resolve()
      const cancelTimer = clock.after(timeoutMs, endWait)
      signal.addEventListener('abort', endWait)
      running.waiterCount++
      await Promise.race([running.ended, timeout.promise])
      running.waiterCount--
      cancelTimer()
      signal.removeEventListener('abort', endWait)
    },
  }
}
