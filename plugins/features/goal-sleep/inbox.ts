import type { GoalSleep, InboxContributor } from '../../contracts/index.ts'

export const createInboxContributor = (getSleep: GoalSleep['getSleep']): InboxContributor => ({
  name: 'goal-sleep',
  listItems({ id: chatId, holds }) {
    // An active goal always holds the queue, so other chats need no query.
    const sleep = holds.length > 0 ? getSleep(chatId) : undefined
    return sleep ? [{ key: 'sleep', state: 'waiting', label: 'Sleeping', text: sleep.reason, until: sleep.until }] : []
  },
})
