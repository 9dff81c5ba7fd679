// The plugins that replace processes and Git in the night simulation, and the state that its nights share.
import { Readable, Writable } from 'node:stream'
import { definePlugin, isBackchannelError } from '../../../kernel/index.ts'
import { AgentTools, Approvals, Changes, Chat, ChatChanged, ChatStopped, Db } from '../../../plugins/contracts/index.ts'
import { Delivery, Drivers, GoalChanged, Goals, OwnerActions, Presence } from '../../../plugins/contracts/index.ts'
import { Programs, ReadOnlySessions, ToolExtensions, UsageLimits } from '../../../plugins/contracts/index.ts'
import { createSessionError } from '../../../plugins/lib/session-error.ts'

// In both lists, a repeated value is sampled more often.
export const CHECK_BEHAVIORS = ['fast check', 'slow check', 'slow check', 'hanging check']
export const REVIEW_BEHAVIORS = ['approval', 'findings', 'no verdict', 'silent reviewer', 'limited reviewer']

const CHECK_DURATIONS_MS = { 'fast check': 2000, 'slow check': 240_000 }
const REVIEW_REPLIES = { approval: 'VERDICT: APPROVED', findings: 'VERDICT: CHANGES REQUESTED', 'no verdict': 'LGTM' }

export function createHarness(counts) {
  /** The time until which each agent refuses work. */
  const resetTimes = new Map()
  const nightsByChatId = new Map()

  const harness = {
    /** False from the snapshot of a crash to the next start. Changes in between are discarded. */
    isRunning: false,
    isWakingOff: false,
    violations: [],
    nightsByChatId,
    incrementCount: (name) => void (counts[name] = (counts[name] ?? 0) + 1),
    callAction: async (name, input) => harness.ctx.find(OwnerActions, name).run(input, { caller: { kind: 'device' } }),

    /** Resolves with the tool's result, or with `{ error }`. */
    async callTool(name, args, { boundToken, signal }) {
      const call = { tool: harness.ctx.find(AgentTools, name), args, meta: {}, boundToken, isLiveSession: true, signal }
      const runTool = harness.ctx.all(ToolExtensions).reduceRight(
        (next, { around }) => (around ? () => around(call, next) : next),
        () => call.tool.run(args, call),
      )
      try {
        return await runTool()
      } catch (error) {
        if (isBackchannelError(error)) return { error }
        throw error
      }
    },

    /** Rejects if `signal` aborts first. Without `durationMs`, it only waits for that. */
    sleep(durationMs, signal) {
      signal.throwIfAborted()
      return new Promise((resolve, reject) => {
        if (durationMs !== undefined) harness.clock.after(durationMs, resolve)
        signal.addEventListener('abort', () => reject(signal.reason))
      })
    },

    isLimited: (agent) => harness.clock.now() < (resetTimes.get(agent) ?? 0),
    /** Returns the reset time that the agent reports. */
    beginLimit(agent, waitMs) {
      const resetsAt = harness.clock.now() + waitMs
      resetTimes.set(agent, Math.max(resetsAt, resetTimes.get(agent) ?? 0))
      return resetsAt
    },

    createPlugins: (nights) => [
      definePlugin({
        name: 'programs',
        provides: Programs,
        setup: () => ({ loadSpawner: async () => spawnCheck, terminateMarked: async () => {} }),
      }),
      definePlugin({
        name: 'changes',
        provides: Changes,
        setup: () => ({
          createSnapshot: async (chatId) => `snapshot ${nightsByChatId.get(chatId).editCount}`,
          listChangedFiles: async () => [],
          getDiff: async () => ({ diff: '', isTruncated: false }),
        }),
      }),
      definePlugin({
        name: 'driver-command',
        provides: ReadOnlySessions,
        needs: {
          db: Db,
          chat: Chat,
          goals: Goals,
          delivery: Delivery,
          presence: Presence,
          approvals: Approvals,
          usageLimits: UsageLimits,
        },
        setup(ctx, services) {
          Object.assign(harness, services, { ctx, isRunning: true })
          const offers = [...new Set(nights.flatMap(({ agents }) => agents))].map((name) => ({
            name,
            title: name,
            isBound: true,
          }))
          const getAgent = (chatId) => nightsByChatId.get(chatId)?.agent
          const startTurn = async (wake) => getAgent(wake.chatId).startTurn(wake)
          const lifeOf = (chatId) => (getAgent(chatId)?.isInTurn() ? 'running' : 'ended')
          ctx.add(Drivers, {
            name: 'simulated',
            isConcurrent: true,
            agents: () => offers,
            start: startTurn,
            wake: startTurn,
            lifeOf,
          })
          ctx.on(GoalChanged, (change) => {
            if (harness.isRunning) nightsByChatId.get(change.chatId).observeGoal(change.goal)
          })
          ctx.on(ChatStopped, ({ chatId }) => services.db.afterCommit(() => getAgent(chatId).stopTurn()))
          ctx.on(ChatChanged, ({ id, generation }) => getAgent(id)?.retireBefore(generation))
          ctx.onReady(() => nights.forEach(({ agent }) => agent.recoverTurn()))
          ctx.signal.addEventListener('abort', () => nights.forEach(({ agent }) => agent.abortTurn()))
          return { listAgents: () => offers, runPrompt: runReview }
        },
      }),
    ],
  }

  /** The check of a goal passes if the agent has done that goal's work. A stopped check exits with code 0. */
  function spawnCheck({ command }) {
    const night = nightsByChatId.get(command.split(' ')[1])
    const behavior = night.takeBehavior('checks', 'fast check')
    const evidence = night.captureEvidence(command)
    const { promise: exited, resolve } = Promise.withResolvers()
    const exit = (exitCode) => resolve({ exitCode, description: `exited with code ${exitCode}` })
    const finish = () => {
      if (evidence.isWorkDone) night.passedCheck = evidence
      exit(evidence.isWorkDone ? 0 : 1)
    }
    const cancelTimer =
      behavior in CHECK_DURATIONS_MS ? harness.clock.after(CHECK_DURATIONS_MS[behavior], finish) : undefined
    function stop() {
      if (cancelTimer) harness.incrementCount('cancelled checks')
      cancelTimer?.()
      exit(0)
    }
    return { stdin: new Writable(), stdout: Readable.from([]), stderr: Readable.from([]), exited, stop }
  }

  async function runReview({ agent, chatId, signal }) {
    const night = nightsByChatId.get(chatId)
    night.assertInvariant(!harness.isLimited(agent), 'a reviewer was prompted before its reset')
    const behavior = night.takeBehavior('reviews', 'approval')
    const evidence = night.captureEvidence()
    await harness.sleep(behavior === 'silent reviewer' ? undefined : 90_000, signal)
    if (behavior === 'limited reviewer')
      throw createSessionError({
        cause: 'usage_limit',
        message: 'Limit.',
        resetsAt: harness.beginLimit(agent, 3_600_000),
      })
    if (behavior === 'approval') night.approvedReview = evidence
    return REVIEW_REPLIES[behavior]
  }

  return harness
}
