// One chat in the night simulation: its goals, the owner's actions, and the invariants to check.
import assert, { AssertionError } from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { createAgent } from './night-agent.js'

// A repeated value is sampled more often.
export const OWNER_ACTIONS = [
  'editObjective',
  'editCheck',
  'pauseGoal',
  'runGoal',
  'runGoal',
  'stop',
  'pauseRetries',
  'retry',
  'steer',
  'handOff',
  'approve',
  'noop',
  'noop',
  'noop',
  'noop',
]

/** Every objective, also one that the agent has rewritten, starts with "Goal <index>". */
const getGoalIndex = ({ markdown }) => Number(/^Goal (\d)/.exec(markdown)?.[1])

export function createNight(harness, plan, agentIndex) {
  const agents = [`main${agentIndex}`, `other${agentIndex}`]
  const remainingBehaviors = { turns: [...plan.turns], checks: [...plan.checks], reviews: [...plan.reviews] }
  /** The command that the owner last set for each goal. */
  const checkCommands = []
  const finishedWork = new Set()
  const state = { isStopped: false, areRetriesPaused: false, isGoalPaused: false, hasChosenOtherAgent: false }
  /** The event log, for the message of a violation. */
  const trace = []
  let completedCount = 0

  const callAction = (name, input) => harness.callAction(name, { chatId: night.chatId, ...input })
  const getGoal = () => harness.goals.getGoal(night.chatId)
  const getSummary = () => harness.chat.summary(night.chatId)
  const isUnfinished = () => !['none', 'completed'].includes(getGoal().status)

  /** Returns false if the action fails with a conflict. */
  const tryAction = (name, input) =>
    callAction(name, input).then(
      () => true,
      (error) => {
        assert.equal(error.kind, 'conflict', error)
        return false
      },
    )

  const ownerActions = {
    editObjective: () => isUnfinished() && callAction('goal.set', { markdown: `${getGoal().markdown}, and more` }),
    async editCheck() {
      if (!isUnfinished()) return
      const { markdown } = getGoal()
      const checkCommand = `${checkCommands[completedCount]} --strict`
      await callAction('goal.set', { markdown, checkCommand })
      checkCommands[completedCount] = checkCommand
    },
    async pauseGoal() {
      if (!isUnfinished()) return
      state.hasRetried &&= state.isGoalPaused
      state.isGoalPaused = await tryAction('goal.pause')
    },
    runGoal() {
      if (!isUnfinished()) return undefined
      Object.assign(state, { isStopped: false, isGoalPaused: false, areRetriesPaused: false })
      return callAction('goal.run')
    },
    async stop() {
      await callAction('chat.stop')
      Object.assign(state, { isStopped: true, isGoalPaused: isUnfinished() })
    },
    pauseRetries: async () => (state.areRetriesPaused ||= await tryAction('wake.pause')),
    async retry() {
      const hadRetried = state.hasRetried
      // Like a steer, Retry requests a wake while the goal stays paused. The wake may precede the action's response.
      Object.assign(state, { areRetriesPaused: false, hasRetried: true })
      state.hasRetried = (await tryAction('wake.retry')) || hadRetried
    },
    steer() {
      Object.assign(state, { isStopped: false, areRetriesPaused: false, hasSteered: true })
      return callAction('chat.send', { id: randomUUID(), text: 'How is it going?', mode: 'steer' })
    },
    handOff() {
      Object.assign(state, { isStopped: false, areRetriesPaused: false, hasChosenOtherAgent: true })
      return tryAction('pairing.start', { agent: agents[1] })
    },
    async approve() {
      for (const { id } of (await callAction('approval.list')).approvals)
        await harness.callAction('approval.respond', { id, decision: 'allow' })
    },
    noop() {},
  }

  const night = {
    agents,
    editCount: 0,

    /** The service catches the errors of its plugins, so a violation is recorded instead of thrown. */
    assertInvariant(isSatisfied, description) {
      if (isSatisfied) return
      const context = JSON.stringify({ state, trace, goal: getGoal(), status: getSummary().status })
      harness.violations.push(new AssertionError({ message: `${description}: ${context}` }))
    },

    takeBehavior(sequenceName, finalBehavior) {
      const behavior = remainingBehaviors[sequenceName].shift()
      trace.push(behavior ?? finalBehavior)
      if (behavior) harness.incrementCount(behavior)
      return behavior ?? finalBehavior
    },

    recordWork(goal) {
      finishedWork.add(getGoalIndex(goal))
      night.editCount++
    },

    /** Identifies the state that a check or a review that starts now verifies. */
    captureEvidence(command) {
      const goal = getGoal()
      const { generation } = getSummary()
      return { command, revision: goal.revision, generation, isWorkDone: finishedWork.has(getGoalIndex(goal)) }
    },

    observeGoal(goal) {
      trace.push(`[${goal.status}]`)
      night.assertInvariant(
        getGoalIndex(goal) === completedCount,
        'a queued goal started before its predecessor was completed',
      )
      if (goal.status !== 'completed') return
      const isCurrent = (evidence) =>
        evidence?.revision === goal.revision - 1 && evidence.generation === getSummary().generation
      const hasPassedCheck = isCurrent(night.passedCheck) && night.passedCheck.command === checkCommands[completedCount]
      night.assertInvariant(hasPassedCheck, 'a goal was completed without a passing check for its revision')
      const hasRequiredApproval = !plan.goals[completedCount].hasReviewer || isCurrent(night.approvedReview)
      night.assertInvariant(hasRequiredApproval, 'a goal was completed without an approval of its revision')
      completedCount++
    },

    observePrompt(agent, { messages, instructions = '' }) {
      trace.push(`prompt to ${agent}`)
      night.assertInvariant(!harness.isLimited(agent), 'an agent was prompted before its reset')
      const isPaused = state.isStopped || state.areRetriesPaused || harness.isWakingOff
      night.assertInvariant(!isPaused, 'a wake followed a Stop, wake.pause or the global switch')
      night.assertInvariant(!state.isGoalPaused || !instructions.includes('is active'), 'a paused goal was continued')
      const isUnprompted = messages.length === 0 && !state.hasChosenOtherAgent && !state.hasSteered && !state.hasRetried
      night.assertInvariant(!state.isGoalPaused || !isUnprompted, 'a wake without a message followed goal.pause')
      if (agent === agents[0] || state.hasChosenOtherAgent) return
      harness.incrementCount('fallback turns')
      night.assertInvariant(
        plan.goals[completedCount]?.hasFallback,
        'work went to an agent that its goal does not name',
      )
    },

    async queueGoals() {
      night.chatId = (await harness.callAction('chat.create', { agent: agents[0], project: 'app' })).chatId
      harness.nightsByChatId.set(night.chatId, night)
      for (const [index, { hasReviewer, hasFallback }] of plan.goals.entries()) {
        checkCommands.push(`check ${night.chatId} ${index}`)
        await callAction('goal.enqueue', {
          id: `goal${index}`,
          markdown: `Goal ${index}`,
          checkCommand: checkCommands[index],
          reviewerAgent: hasReviewer ? agents[1] : null,
          fallbackAgent: hasFallback ? agents[1] : null,
        })
      }
    },

    runOwnerAction(roundIndex) {
      if (completedCount === plan.goals.length) return undefined
      trace.push(`owner: ${plan.ownerActions[roundIndex]}`)
      return ownerActions[plan.ownerActions[roundIndex]]()
    },

    /** Asserts that an unfinished night reports the owner action that it needs, and performs that action. Returns whether it was unfinished. */
    async resolveNeeds() {
      const { status, needsOwner, stopped } = getSummary()
      if (completedCount === plan.goals.length && status === 'idle') return false
      const { controls } = await callAction('wake.status')
      const isExplained = needsOwner || (getGoal().status === 'paused' && !!getGoal().reason)
      night.assertInvariant(isExplained || stopped || state.isGoalPaused || state.areRetriesPaused, 'a chat is stuck')
      harness.incrementCount('owner interventions')
      trace.push('morning')
      Object.assign(state, { isStopped: false, areRetriesPaused: false })
      await ownerActions.approve()
      await (isUnfinished() ? ownerActions.runGoal() : callAction('chat.resume'))
      if (controls.includes('retry') || controls.includes('continue')) await ownerActions.retry()
      return true
    },

    assertFinished: () =>
      assert.deepEqual([completedCount, getSummary().queued], [plan.goals.length, 0], JSON.stringify(trace)),
  }
  night.agent = createAgent(harness, night)
  return night
}
