import type { Goal, InboxContributor } from '../../contracts/index.ts'
import { HOLD_NAME } from './transitions.ts'

export const createInboxContributor = (getGoal: (chatId: string) => Goal): InboxContributor => ({
  name: 'goals',
  listItems(chat) {
    if (!chat.holds.some(({ name }) => name === HOLD_NAME)) return []
    const { status, revision, reason, markdown, runningGate } = getGoal(chat.id)
    const item = { key: String(revision), text: reason ?? markdown.split('\n', 1)[0] }
    if (status === 'active') {
      const label = runningGate ? 'Verifying the goal' : 'Working on the goal'
      return runningGate || chat.status === 'working' ? [{ ...item, state: 'running', label }] : []
    }
    const input = { expectedRevision: revision, expectedStopCount: chat.stopCount }
    const buttons = [{ label: 'Run the goal', action: 'goal.run', input }]
    if (status === 'paused') return [{ ...item, state: 'stuck', label: 'Goal paused', buttons }]
    // An open question has its own item.
    const reply = { replyToSeq: chat.questionSeq === undefined ? (chat.replyToSeq ?? null) : null, options: [] }
    return [{ ...item, state: 'refused', label: 'Goal blocked', reply, buttons }]
  },
})
