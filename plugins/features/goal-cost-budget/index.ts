// Pauses a goal at its cost budget. As with the turn budget, only the owner renews it.
import { BackchannelError, definePlugin, Type } from '../../../kernel/index.ts'
import { Chat, CostReported, Db, GoalChanged, GoalCostBudget, GoalFields, GoalOptions } from '../../contracts/index.ts'
import { GoalOptionsChanged, Goals, MessageAdded, Usage, type Goal } from '../../contracts/index.ts'
import { openStore } from './store.ts'

const REASON_PREFIX = 'Its cost budget of'

const describeSpentBudget = ({ costBudgetUsd }: Goal): string => `${REASON_PREFIX} $${costBudgetUsd} is spent.`

export default definePlugin({
  name: 'goal-cost-budget',
  provides: GoalCostBudget,
  // Without `Usage` no cost is reported, and a budget must not be accepted.
  needs: { db: Db, chat: Chat, goals: Goals, usage: Usage },
  setup(ctx, { db, chat, goals }) {
    const store = openStore(db)
    const getUsedCostUsd = (chatId: string): number => store.findCost(chatId)?.costUsd ?? 0
    const isSpent = (chatId: string, { costBudgetUsd = Infinity }: Goal): boolean =>
      getUsedCostUsd(chatId) >= costBudgetUsd

    function pauseIfSpent(chatId: string): void {
      const goal = goals.getGoal(chatId)
      if (goal.status === 'active' && isSpent(chatId, goal)) goals.pauseGoal(chatId, describeSpentBudget(goal))
    }

    function clearReasonIfRenewed(chatId: string): void {
      const goal = goals.getGoal(chatId)
      if (goal.reason?.startsWith(REASON_PREFIX) && !isSpent(chatId, goal)) goals.clearPauseReason(chatId)
    }

    /** A cost is reported at the end of its turn, so it also counts if the agent has finished the goal in that turn. */
    function isCounted(chatId: string): boolean {
      const { status, costBudgetUsd } = goals.getGoal(chatId)
      return status === 'active' || (costBudgetUsd !== undefined && (status === 'blocked' || status === 'completed'))
    }

    ctx.add(GoalOptions, {
      name: 'costBudgetUsd',
      schema: Type.Number({ exclusiveMinimum: 0, maximum: 1_000_000 }),
      isInherited: true,
    })
    ctx.add(GoalFields, {
      name: 'usedCostUsd',
      getValue: (chatId, goal) => (goal.costBudgetUsd === undefined ? undefined : getUsedCostUsd(chatId)),
    })

    ctx.on(CostReported, async ({ chatId, costUsd }) => {
      if (!chat.has(chatId) || !isCounted(chatId)) return
      // These writes commit in order, so the pause precedes the end of the turn and with it the next wake.
      await db.writeWithRetry(() => {
        if (!chat.has(chatId)) return
        // Rounded, so that ten reports of $0.10 reach a budget of $1.
        const totalUsd = Number((getUsedCostUsd(chatId) + costUsd).toFixed(9))
        store.saveCost(chatId, { goalId: goals.getGoalId(chatId), costUsd: totalUsd })
        pauseIfSpent(chatId)
        chat.refresh(chatId)
      })
    })
    ctx.on(GoalOptionsChanged, ({ chatId }) => {
      pauseIfSpent(chatId)
      clearReasonIfRenewed(chatId)
    })
    ctx.on(GoalChanged, ({ chatId, goal, by }) => {
      const usedCost = store.findCost(chatId)
      if (!usedCost || goal.status === 'none') return
      const goalId = goals.getGoalId(chatId)
      const isActiveOverBudget = goal.status === 'active' && isSpent(chatId, goal)
      if (by === 'agent' && isActiveOverBudget) {
        const message = `${describeSpentBudget(goal)} Only the owner can renew it: tell them, then end your turn.`
        throw new BackchannelError('conflict', 'budget_spent', message)
      }
      if (by === 'owner' && (goalId !== usedCost.goalId || isActiveOverBudget)) store.resetCost(chatId)
      else if (goalId !== usedCost.goalId) store.saveCost(chatId, { ...usedCost, goalId })
    })
    ctx.on(MessageAdded, ({ chatId, message }) => {
      if (message.role !== 'user' || !store.findCost(chatId)) return
      const goal = goals.getGoal(chatId)
      if (goal.status === 'completed' || goal.status === 'none' || isSpent(chatId, goal)) store.resetCost(chatId)
      clearReasonIfRenewed(chatId)
    })
    return { getUsedCostUsd }
  },
})
