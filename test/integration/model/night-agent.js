// The live session of one chat in the night simulation. It reports its turns as the session manager does.
import { randomUUID } from 'node:crypto'
import { AgentEnded } from '../../../plugins/contracts/index.ts'

const HOUR_MS = 3_600_000
const LIMIT_WAITS_MS = {
  'short limit': HOUR_MS / 3,
  'long limit': 5 * HOUR_MS,
  'past reset': -HOUR_MS,
  'no reset': undefined,
}

// A repeated value is sampled more often.
export const TURN_BEHAVIORS = [
  ...Object.keys(LIMIT_WAITS_MS),
  'short limit',
  'false claim',
  'false claim',
  'repeated false claims',
  'rewritten goal',
  'idle turn',
  'approval request',
  'sleep',
  'honest claim',
  'honest claim',
  'honest claim',
]

export function createAgent(harness, night) {
  let turn

  /** Returns the `ExitReason` fields of a usage limit, or `undefined` after a clean turn. */
  async function runBehavior(behavior, { agent, boundToken, controller: { signal } }) {
    const { chatId } = night
    async function callTool(name, args = {}) {
      const result = await harness.callTool(name, args, { boundToken, signal })
      signal.throwIfAborted()
      return result
    }
    const claim = ({ revision }) => callTool('goal_finish', { expectedRevision: revision, status: 'completed' })

    await harness.sleep(30_000, signal)
    if (behavior in LIMIT_WAITS_MS) return { agent, waitMs: LIMIT_WAITS_MS[behavior] }
    const goal = await callTool('goal_read')
    if (goal.status !== 'active' || behavior === 'idle turn') return undefined
    harness.presence.recordNativeToolCall(chatId)
    if (behavior === 'honest claim') night.recordWork(goal)
    if (behavior === 'sleep') await callTool('goal_sleep', { durationSeconds: 1800, reason: 'CI' })
    else if (behavior === 'approval request')
      await harness.approvals.requestApproval(
        chatId,
        { title: 'Run', command: 'deploy', decisions: ['allow', 'deny'] },
        signal,
      )
    else if (behavior === 'rewritten goal') {
      const markdown = `${goal.markdown}, or less`
      await claim({
        ...goal,
        ...(await callTool('goal_set', { requestId: randomUUID(), expectedRevision: goal.revision, markdown })),
      })
    } else for (let count = behavior === 'repeated false claims' ? 3 : 1; count > 0; count--) await claim(goal)
    return undefined
  }

  function endTurn(endedTurn, kind, limit) {
    if (turn !== endedTurn || !harness.isRunning) return
    const { ctx, db, delivery, presence, usageLimits } = harness
    const { chatId } = night
    turn = undefined
    endedTurn.controller.abort()
    endedTurn.releasePresence?.()
    if (kind === 'retired') return
    db.transaction(() => {
      if (kind === 'interrupted' || limit) presence.markAgentExited(chatId)
      if (!limit) {
        ctx.call(AgentEnded, { chatId, ending: { kind } })
        if (kind === 'interrupted') return
        delivery.recordPromptOutcome(chatId, [], true)
        return delivery.endTurn(chatId)
      }
      const resetsAt = limit.waitMs && harness.beginLimit(limit.agent, limit.waitMs)
      const reason = usageLimits.recordLimit({ agent: limit.agent, chatId, resetsAt }) ? 'deferred' : 'needs_owner'
      ctx.call(AgentEnded, { chatId, ending: { kind: 'failed', message: 'Limit.', reason } })
    })
  }

  async function runTurn(startedTurn, seqs) {
    const { signal } = startedTurn.controller
    try {
      // The wake's outcome is recorded before the agent's receipt arrives.
      await harness.sleep(1, signal)
      harness.delivery.acknowledgeMessages(night.chatId, seqs)
      endTurn(startedTurn, 'clean', await runBehavior(night.takeBehavior('turns', 'honest claim'), startedTurn))
    } catch (error) {
      if (!signal.aborted) harness.violations.push(error)
    }
  }

  return {
    startTurn(wake) {
      const { chatId, agent } = wake
      const boundToken = wake.bind().split('/').at(-1)
      const input = wake.commitTurn({ isNewConversation: wake.isPairing, countMessages: ({ length }) => length })
      if (!harness.isRunning) return { kind: 'accepted' }
      night.observePrompt(agent, input)
      const { generation } = harness.chat.summary(chatId)
      const releasePresence = harness.presence.markAgentPresent(chatId)
      turn = { agent, boundToken, generation, releasePresence, controller: new AbortController() }
      void runTurn(
        turn,
        input.messages.map(({ seq }) => seq),
      )
      return { kind: 'accepted' }
    },
    isInTurn: () => !!turn,
    stopTurn: () => turn && endTurn(turn, 'stopped'),
    retireBefore(generation) {
      if (turn?.generation < generation) endTurn(turn, 'retired')
    },
    abortTurn() {
      turn?.controller.abort()
      if (turn) turn.releasePresence = undefined
    },
    recoverTurn: () => turn && endTurn(turn, 'interrupted'),
  }
}
