import { BackchannelError } from '../../../kernel/index.ts'
import { defineImportHandler, type ImportHandler } from '../../contracts/index.ts'
import type { GoalDependencies } from './state-machine.ts'
import type { GoalRow } from './store.ts'
import { validateText, getQueueHold, isUnfinished, createEmptyGoal } from './transitions.ts'

/** Imports a goal without emitting `GoalChanged`. It never lifts a hold, so it cannot release a queued message. */
export const createGoalImportHandler = ({ chat, queue, stateMachine, store }: GoalDependencies): ImportHandler =>
  defineImportHandler('goal', (chatId, { markdown, isCompleted, note, revision, turns, activeMs }) => {
    const previousRow = stateMachine.getRow(chatId)
    if (isUnfinished(previousRow)) {
      throw new BackchannelError(
        'conflict',
        'goal_exists',
        'The chat has an unfinished goal here, which stays as it is.',
      )
    }
    const goal: GoalRow = {
      ...createEmptyGoal(stateMachine.getDefaultBudgets()),
      status: isCompleted ? 'completed' : 'paused',
      markdown: validateText(markdown, 'markdown'),
      note: note?.trim() ? validateText(note, 'note') : null,
      turns,
      activeMs,
      // Exceeds the revision that the agent last read, which forces it to read the goal again.
      revision: Math.max(previousRow.revision, revision) + 1,
      goalId: Math.max(previousRow.revision, revision) + 1,
      news: isCompleted ? null : 'untold',
      asOf: previousRow.asOf,
    }
    store.save(chatId, goal)
    store.addRevision(chatId, { ...goal, at: goal.asOf, by: 'owner' })
    const hold = getQueueHold(goal, false)
    if (hold) queue.addHold(chatId, hold)
    chat.suggestTitle(chatId, goal.markdown)
    chat.refresh(chatId)
  })
