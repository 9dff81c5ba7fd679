// The owner's goal operations, exposed as actions and as the `/goal` command.
import { BackchannelError } from '../../../kernel/index.ts'
import { goalActions, implement } from '../../contracts/index.ts'
import type { ActionCaller, ActionInput, Goal, OwnerAction } from '../../contracts/index.ts'
import { parseCommand } from './command.ts'
import { createOwnerOnlyError, NO_OPTIONS } from './options.ts'
import type { GoalDependencies } from './state-machine.ts'
import type { GoalRow } from './store.ts'
import {
  isUnfinished,
  createEmptyGoal,
  pauseByOwner,
  runByOwner,
  setByOwner,
  applyPause,
  type GoalState,
} from './transitions.ts'

type GoalTarget = ActionInput<'goal.run'>

export interface OwnerOperations {
  actions: OwnerAction[]
  runCommand: (message: {
    chatId: string
    text: string
    expectedGoalRevision?: number
    caller?: ActionCaller
  }) => { text: string } | { reply: string; goalRevision?: number } | undefined
}

export function createOwnerOperations({
  db,
  chat,
  queue,
  stateMachine,
  store,
  optionRegistry,
}: GoalDependencies): OwnerOperations {
  const applyOwnerTransition = (
    { chatId, expectedRevision }: GoalTarget,
    transition: (goal: GoalState) => GoalState,
  ): Goal => stateMachine.getView(chatId, stateMachine.applyTransition(chatId, 'owner', transition, expectedRevision))

  function assertBudgetsUnchanged({ chatId, expectedBudgets }: ActionInput<'goal.set'>, goal: GoalState): void {
    if (!expectedBudgets || !isUnfinished(goal)) return
    const { turnBudget, timeBudgetMinutes = null } = expectedBudgets
    if (turnBudget === goal.turnBudget && timeBudgetMinutes === goal.timeBudgetMinutes) return
    const message = "The goal's budgets differ from expectedBudgets. Review them before you save."
    throw new BackchannelError('conflict', 'stale_revision', message, stateMachine.get(chatId))
  }

  function setGoal(input: ActionInput<'goal.set'>, caller?: ActionCaller): Goal {
    const previousMarkdown = stateMachine.getRow(input.chatId).markdown
    const savedGoal = applyOwnerTransition(input, (goal) => {
      assertBudgetsUnchanged(input, goal)
      const fallbackBudgets = isUnfinished(goal) ? goal : stateMachine.getDefaultBudgets()
      const {
        markdown,
        turnBudget = fallbackBudgets.turnBudget,
        timeBudgetMinutes = fallbackBudgets.timeBudgetMinutes,
      } = input
      const currentOptions = isUnfinished(goal) ? goal : NO_OPTIONS
      const options = optionRegistry.mergeOptions(currentOptions, input, goalActions['goal.set'].input, caller)
      return { ...setByOwner(goal, markdown, { turnBudget, timeBudgetMinutes }), ...options }
    })
    // A new objective must reach an agent that has asked a question and ended its turn.
    if (savedGoal.status === 'active' && savedGoal.markdown !== previousMarkdown)
      queue.assignWork(input.chatId, { isAnswer: true })
    return savedGoal
  }

  function runGoal(target: GoalTarget): Goal {
    // While the chat waits for an answer, nothing would wake the agent for the goal.
    const isAnswer = stateMachine.getRow(target.chatId).status !== 'active'
    const goal = applyOwnerTransition(target, runByOwner)
    queue.assignWork(target.chatId, { isAnswer, expectedStopCount: target.expectedStopCount })
    return goal
  }

  const pauseGoal = (target: GoalTarget): Goal => applyOwnerTransition(target, pauseByOwner)

  function clearGoal(target: GoalTarget, caller?: ActionCaller): Goal {
    const previousRow = stateMachine.getRow(target.chatId)
    if (caller?.kind === 'widget' && isUnfinished(previousRow) && previousRow.gates.length > 0)
      throw createOwnerOnlyError(`clear a goal that has ${previousRow.gates.join(' and ')}`)
    if (previousRow.status !== 'none') store.saveCleared(target.chatId, previousRow)
    return applyOwnerTransition(target, (goal) =>
      goal.status === 'none' ? goal : createEmptyGoal(stateMachine.getDefaultBudgets()),
    )
  }

  function restoreGoal(target: GoalTarget): Goal {
    const { chatId } = target
    const restoredGoal = applyOwnerTransition(target, () => {
      const clearedRow = store.getCleared(chatId)
      const currentRow = stateMachine.getRow(chatId)
      if (!clearedRow || clearedRow.revision + 1 !== currentRow.revision) {
        throw new BackchannelError('conflict', 'nothing_to_restore', 'The latest change of this goal was not a Clear.')
      }
      const state: GoalRow = { ...clearedRow, revision: currentRow.revision, asOf: currentRow.asOf }
      // An undo must not override a Stop that came after the Clear.
      return chat.summary(chatId).stopped ? applyPause(state, 'Stop was pressed.') : state
    })
    if (restoredGoal.status === 'active') queue.assignWork(chatId)
    return restoredGoal
  }

  const getGoal = ({ chatId }: GoalTarget): Goal => stateMachine.getView(chatId)

  return {
    actions: implement(goalActions, {
      'goal.get': getGoal,
      'goal.set': (input, context) => db.write(() => setGoal(input, context?.caller)),
      'goal.run': (target) => db.write(() => runGoal(target)),
      'goal.pause': (target) => db.write(() => pauseGoal(target)),
      'goal.clear': (target, context) => db.write(() => clearGoal(target, context?.caller)),
      'goal.restore': (target) => db.write(() => restoreGoal(target)),
      'goal.history': ({ chatId, before: previousRow }) => ({
        revisions: store.listRevisions(chatId, previousRow ?? stateMachine.get(chatId).revision + 1),
      }),
    }),

    runCommand({ chatId, text, expectedGoalRevision, caller }) {
      const command = parseCommand(text)
      if (!command || command.verb === 'send') return command
      if (command.verb === 'status') return { reply: describeGoal(getGoal({ chatId })) }
      const target = { chatId, expectedRevision: expectedGoalRevision }
      const goal =
        command.verb === 'set'
          ? setGoal({ ...target, markdown: command.markdown })
          : { run: runGoal, stop: pauseGoal, clear: clearGoal }[command.verb](target, caller)
      return { reply: describeGoal(goal), goalRevision: goal.revision }
    },
  }
}

function describeGoal({ status, revision, turns, activeMs, reason }: Goal): string {
  if (status === 'none') return 'This chat has no goal. Set one with /goal set <objective>.'
  const usageText = `revision ${revision}, turn ${turns}, ${Math.floor(activeMs / 60_000)} min active`
  return [`The goal is ${status} (${usageText}).`, reason, status === 'paused' && '/goal run starts it.']
    .filter(Boolean)
    .join(' ')
}
