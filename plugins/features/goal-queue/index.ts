// Goals as entries of the chat's private queue.
import { BackchannelError, definePlugin } from '../../../kernel/index.ts'
import {
  Db,
  GoalQueue,
  goalQueueActions,
  Goals,
  implement,
  OwnerActions,
  Queue,
  QUEUED_GOAL_KIND,
  QueueEntryKinds,
  type GoalDefinition,
  type QueueEntry,
} from '../../contracts/index.ts'

type EntryContent = Pick<QueueEntry, 'text' | 'data'>

const toEntryContent = ({ markdown, ...data }: GoalDefinition): EntryContent => ({ text: markdown, data })
const toDefinition = ({ text, data }: Partial<EntryContent>): GoalDefinition =>
  ({ ...(data as object), markdown: text }) as GoalDefinition

export default definePlugin({
  name: 'goal-queue',
  provides: GoalQueue,
  needs: { db: Db, queue: Queue, goals: Goals },
  setup(ctx, { db, queue, goals }) {
    ctx.add(QueueEntryKinds, {
      name: QUEUED_GOAL_KIND,
      validateText: (chatId, markdown) => void goals.defineGoal(chatId, { markdown }),
      release(entry) {
        goals.startGoal(entry.chatId, toDefinition(entry))
        // The prefix also keeps a live session from running an objective that starts with a slash as a command.
        return `New goal:\n\n${entry.text}`
      },
    })

    ctx.add(
      OwnerActions,
      ...implement(goalQueueActions, {
        'goal.enqueue': ({ chatId, id, ...fields }) =>
          db.write(() => {
            const content = toEntryContent(goals.defineGoal(chatId, fields))
            return { id, state: queue.addEntry({ chatId, id, kind: QUEUED_GOAL_KIND, ...content }) }
          }),
        'goal.editQueued': ({ chatId, id, expectedRevision, ...fields }) =>
          db.write(() => {
            queue.editEntry({ chatId, id, expectedRevision }, (entry) => {
              if (entry.kind !== QUEUED_GOAL_KIND)
                throw new BackchannelError('invalid', 'invalid_input', 'id: is a queued message, not a goal')
              return toEntryContent(goals.defineGoal(chatId, fields, toDefinition(entry)))
            })
            return {}
          }),
      }),
    )
    return {}
  },
})
