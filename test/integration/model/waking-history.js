// One chat in the wake simulation: a scripted driver, the owner's and agent's actions, and the invariants to check.
import assert from 'node:assert/strict'

const LONG_BACKOFF_SECONDS = [180, 300, 600, 1200, 1800, 3600]
const BACKOFF_SECONDS_BY_REASON = {
  sign_in: LONG_BACKOFF_SECONDS,
  conversation_access: LONG_BACKOFF_SECONDS,
  editor: LONG_BACKOFF_SECONDS,
  rate_limited: LONG_BACKOFF_SECONDS,
  failed: [30, 60, 120, 240, 480],
}
const UNANSWERED_BACKOFF_SECONDS = [60, 120, 240]
const INACTIVITY_TIMEOUT_SECONDS = 240
const COOLDOWN_MS = 45_000

// In both lists, a repeated value is sampled more often.
export const ACTIONS = [
  'steer',
  'steer',
  'queue',
  'queue',
  'runGoal',
  'runGoal',
  'pauseGoal',
  'stop',
  'resume',
  'pauseRetries',
  'pauseRetries',
  'retry',
  'dismiss',
  'callTool',
  'finishTurn',
  'noop',
  'noop',
]
export const OUTCOMES = [
  ...Object.keys(BACKOFF_SECONDS_BY_REASON),
  'failed',
  'failed',
  'needs_owner',
  'cancelled',
  'cooldown',
  'accepted',
  'accepted',
  'approved',
  'uncertain',
  'throw',
  'hang',
]

export function createHistory(name, { actions, outcomes }, harness) {
  const remainingOutcomes = [...outcomes]
  const sentTexts = []
  const deliveredTexts = new Set()
  const state = { isStopped: false, areRetriesPaused: false, isGoalActive: false }
  // The next three predict the retry schedule. Each is undefined once another event may have changed that schedule.
  /** The backoff table of each failure since the last success. */
  let failureBackoffs = []
  let unansweredCount = 0
  /** The earliest and the latest time at which the next wake may start. */
  let expectedWakeRange
  let chatId

  const callAction = (action, input) => harness.callAction(action, { chatId, ...input })

  /** Returns false if the action fails with a conflict. */
  function tryAction(action) {
    return callAction(action).then(
      () => true,
      (error) => {
        assert.equal(error.kind, 'conflict', error)
        return false
      },
    )
  }

  function clearPrediction() {
    failureBackoffs = undefined
    unansweredCount = undefined
    expectedWakeRange = undefined
  }

  function recordSentPrompt(prompt) {
    for (const text of sentTexts.filter((sentText) => prompt.includes(sentText))) {
      assert(!deliveredTexts.has(text), `${text} was sent twice`)
      deliveredTexts.add(text)
    }
  }

  function commitWake(wake) {
    const prompt = wake.commit()
    assert(!state.isStopped && !state.areRetriesPaused, 'a wake was committed after a Stop or wake.pause')
    assert(state.isGoalActive || !prompt.includes('is active'), 'a paused goal was continued')
    return prompt
  }

  /** Allows 10% of jitter. Without `delaySeconds`, no further wake is expected. */
  function expectWakeAfter(delaySeconds, offsetSeconds = 0) {
    const start = harness.now() + offsetSeconds * 1000
    expectedWakeRange = delaySeconds ? [start + delaySeconds * 1000, start + delaySeconds * 1100] : [Infinity, Infinity]
  }

  function predictRetry(reason) {
    const backoff = BACKOFF_SECONDS_BY_REASON[reason]
    if (!backoff) return expectWakeAfter(undefined)
    failureBackoffs.push(backoff)
    const failureCount = failureBackoffs.filter((other) => other === backoff).length
    expectWakeAfter(backoff[failureCount - 1])
  }

  async function handleWake(wake) {
    if (expectedWakeRange) {
      const [earliest, latest] = expectedWakeRange
      assert(harness.now() >= earliest && harness.now() <= latest, 'a retry started outside its expected time range')
      harness.incrementCount('retries on schedule')
    }
    expectedWakeRange = undefined
    const [outcome, isAfterCommit] = remainingOutcomes.shift() ?? ['accepted']
    harness.incrementCount(outcome)
    const prompt = (isAfterCommit || outcome === 'accepted' || outcome === 'uncertain') && commitWake(wake)

    if (outcome === 'hang' || outcome === 'throw') {
      if (prompt) recordSentPrompt(prompt)
      clearPrediction()
      return outcome === 'hang' ? new Promise(() => {}) : Promise.reject(new Error('Simulated driver error.'))
    }
    if (outcome === 'accepted' || outcome === 'uncertain') {
      recordSentPrompt(prompt)
      failureBackoffs = []
      if (unansweredCount !== undefined && prompt.includes('is active')) {
        expectWakeAfter(UNANSWERED_BACKOFF_SECONDS[unansweredCount], INACTIVITY_TIMEOUT_SECONDS)
        unansweredCount++
      } else {
        unansweredCount = undefined
      }
      return { kind: outcome, message: 'Simulated outcome.' }
    }
    if (outcome === 'approved') {
      failureBackoffs = []
      return { kind: 'approved' }
    }
    if (outcome === 'cooldown') expectedWakeRange = [harness.now() + COOLDOWN_MS, harness.now() + COOLDOWN_MS]
    else if (failureBackoffs) predictRetry(outcome)
    return {
      kind: 'unsent',
      reason: outcome,
      message: 'Simulated failure.',
      retryAfterMs: outcome === 'cooldown' ? COOLDOWN_MS : undefined,
    }
  }

  function sendMessage(mode) {
    const text = `<${name}.${sentTexts.length}>`
    sentTexts.push(text)
    if (mode === 'steer') state.isStopped = false
    return callAction('chat.send', { id: text, text, mode })
  }

  const actionHandlers = {
    steer: () => sendMessage('steer'),
    queue: () => sendMessage('queue'),
    async runGoal() {
      await callAction('goal.set', { markdown: 'Go far' })
      state.isStopped = false
      state.isGoalActive = true
      await callAction('goal.run')
    },
    async pauseGoal() {
      if (await tryAction('goal.pause')) state.isGoalActive = false
    },
    async stop() {
      await callAction('chat.stop')
      state.isStopped = true
      state.isGoalActive = false
    },
    resume() {
      state.isStopped = false
      return callAction('chat.resume')
    },
    async pauseRetries() {
      if (!(await tryAction('wake.pause'))) return
      state.areRetriesPaused = true
      harness.incrementCount('pauses')
    },
    async retry() {
      const { controls } = await callAction('wake.status')
      if (controls.includes('retry') || controls.includes('continue')) state.areRetriesPaused = false
      await tryAction('wake.retry')
    },
    async dismiss() {
      if (await tryAction('wake.dismiss')) state.areRetriesPaused = false
    },
    callTool() {
      state.areRetriesPaused = false
      harness.getChatServices().presence.recordNativeToolCall(chatId)
    },
    finishTurn() {
      actionHandlers.callTool()
      harness.getChatServices().delivery.endTurn(chatId)
    },
  }

  return {
    driver: {
      name,
      agents: () => [{ name, title: name, isBound: true }],
      start: handleWake,
      wake: (wake) => handleWake(wake).catch(harness.recordAndRethrow),
    },
    async createChat() {
      chatId = (await harness.callAction('chat.create', { agent: name })).chatId
    },
    async runAction(roundIndex) {
      const action = actions[roundIndex]
      if (action === 'noop') return
      const hasRunGoal = actions.slice(0, roundIndex).includes('runGoal')
      if (sentTexts.length > 0 || state.isGoalActive || hasRunGoal) clearPrediction()
      await actionHandlers[action]()
    },
    assertNoOverdueRetry: () =>
      assert(!expectedWakeRange || harness.now() <= expectedWakeRange[1], 'an expected retry did not start'),

    /** Stops injecting failures and unblocks the queue. Returns whether any message is still undelivered. */
    async drainMessages() {
      remainingOutcomes.length = 0
      clearPrediction()
      await callAction('goal.clear')
      state.isGoalActive = false
      await actionHandlers.resume()
      await actionHandlers.retry()
      if (harness.getChatServices().delivery.getBacklog(chatId).sent.length > 0) actionHandlers.finishTurn()
      return deliveredTexts.size < sentTexts.length
    },
    assertAllDelivered: () =>
      assert.deepEqual(
        sentTexts.filter((text) => !deliveredTexts.has(text)),
        [],
        'a message was dropped',
      ),
  }
}
