import { assertValid, BackchannelError } from '../../../kernel/index.ts'
import { goalActions, type Goals } from '../../contracts/index.ts'
import type { ClaimRegistry } from './claims.ts'
import { NO_OPTIONS } from './options.ts'
import { RUNAWAY_REASON, type RunawayGuard } from './runaway-guard.ts'
import type { GoalDependencies } from './state-machine.ts'
import {
  applyTurnEnd,
  applyPause,
  describeExhaustedBudget,
  getRemainingMs,
  isUnfinished,
  runByOwner,
  setByOwner,
  validateText,
  type GoalState,
} from './transitions.ts'

/** Implements the `Goals` contract. */
export function createService(
  {
    db,
    stateMachine,
    store,
    optionRegistry,
  }: Pick<GoalDependencies, 'db' | 'stateMachine' | 'store' | 'optionRegistry'>,
  runawayGuard: RunawayGuard,
  claims: ClaimRegistry,
): Goals {
  const applyServerTransition = (chatId: string, transition: (goal: GoalState) => GoalState) =>
    db.transaction(() => stateMachine.applyTransition(chatId, 'budget', transition))

  const updateUnfinishedGoal = (chatId: string, fields: Partial<GoalState>): void =>
    void applyServerTransition(chatId, (goal) => (isUnfinished(goal) ? { ...goal, ...fields } : goal))

  return {
    getGoal: stateMachine.get,
    getGoalId: (chatId) => stateMachine.getRow(chatId).goalId,
    getOwnerMarkdown: stateMachine.getOwnerMarkdown,

    defineGoal(chatId, fields, base) {
      const { input: schema } = goalActions['goal.set']
      const input: unknown = { ...fields, chatId }
      assertValid(schema, input)
      const { markdown, turnBudget = base?.turnBudget, timeBudgetMinutes = base?.timeBudgetMinutes } = input
      const options = optionRegistry.mergeOptions(base ?? NO_OPTIONS, input, schema, undefined)
      return { markdown: validateText(markdown, 'markdown'), turnBudget, timeBudgetMinutes, ...options }
    },

    startGoal(chatId, definition) {
      const defaults = stateMachine.getDefaultBudgets()
      const {
        markdown,
        options,
        gates,
        turnBudget = defaults.turnBudget,
        timeBudgetMinutes = defaults.timeBudgetMinutes,
      } = definition
      db.transaction(() =>
        stateMachine.applyTransition(chatId, 'owner', (goal) => {
          if (isUnfinished(goal))
            throw new BackchannelError('conflict', 'goal_exists', 'The chat has an unfinished goal. Clear it first.')
          return runByOwner({ ...setByOwner(goal, markdown, { turnBudget, timeBudgetMinutes }), options, gates })
        }),
      )
    },

    enforceLimits: (chatId, { hasOwnerMessage = false } = {}) =>
      applyServerTransition(chatId, (goal) => {
        if (goal.status !== 'active' || claims.findActive(chatId)) return goal
        const isOverBudget = goal.isTurnExempt ? getRemainingMs(goal) <= 0 : describeExhaustedBudget(goal)
        if (!store.getChangeNotice(chatId) && isOverBudget) return applyTurnEnd(goal)
        return !hasOwnerMessage && runawayGuard.isLimitReached(chatId) ? applyPause(goal, RUNAWAY_REASON) : goal
      }),

    recordContinuation(chatId, revision) {
      const goal = stateMachine.getRow(chatId)
      if (goal.status !== 'active' || goal.revision !== revision || claims.findActive(chatId)) return
      if (goal.news) db.transaction(() => store.updateChangeNotice(chatId, null))
      else applyServerTransition(chatId, applyTurnEnd)
    },

    recordIdleTurn: (chatId) => db.transaction(() => runawayGuard.recordIdleTurn(chatId)),

    pauseGoal: (chatId, reason) => void applyServerTransition(chatId, (goal) => applyPause(goal, reason)),

    clearPauseReason: (chatId) =>
      void applyServerTransition(chatId, (goal) => (goal.status === 'paused' ? { ...goal, note: null } : goal)),

    suspendTimeBudget: (chatId, until) => updateUnfinishedGoal(chatId, { suspendedUntil: Math.ceil(until) }),

    exemptTurn: (chatId) =>
      db.transaction(() => {
        runawayGuard.resetCount(chatId)
        updateUnfinishedGoal(chatId, { isTurnExempt: true })
      }),
  }
}
