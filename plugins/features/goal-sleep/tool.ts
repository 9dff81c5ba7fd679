import { BackchannelError, Type } from '../../../kernel/index.ts'
import {
  defineTool,
  type AgentTool,
  type Chat,
  type Clock,
  type Db,
  type Goals,
  type Sleep,
} from '../../contracts/index.ts'

const MAX_DURATION_SECONDS = 86_400
const MAX_REASON_LENGTH = 200

export const createSleepTool = (
  { db, clock, chat, goals }: { db: Db; clock: Clock; chat: Chat; goals: Goals },
  beginSleep: (chatId: string, sleep: Sleep) => void,
): AgentTool =>
  defineTool({
    name: 'goal_sleep',
    title: 'Sleep',
    description: 'Suspends the active goal for a time, as to wait for CI.',
    input: { durationSeconds: Type.Number(), reason: Type.String() },
    annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: false },
    // A work call, so that the runaway guard does not count this turn.
    run: ({ durationSeconds, reason }, call) =>
      db.write(() => {
        // Checked here, because every keyword of the schema would be sent with each model request.
        if (!(durationSeconds >= 1 && durationSeconds <= MAX_DURATION_SECONDS))
          throw new BackchannelError(
            'invalid',
            'invalid_input',
            `durationSeconds: must be from 1 to ${MAX_DURATION_SECONDS}`,
          )
        if (!reason.trim()) throw new BackchannelError('invalid', 'invalid_input', 'reason: must not be empty')
        const chatId = chat.idOf(call)
        const { status } = goals.getGoal(chatId)
        if (status !== 'active')
          throw new BackchannelError(
            'conflict',
            'goal_not_active',
            `goal_sleep needs an active goal, and the goal's status is ${status}.`,
          )
        const until = clock.now() + Math.round(durationSeconds * 1000)
        beginSleep(chatId, {
          until,
          reason: reason.trim().replaceAll(/\s+/g, ' ').slice(0, MAX_REASON_LENGTH).toWellFormed(),
        })
        const nextInstruction = call.isLiveSession
          ? 'End your turn now. You are prompted when the time is over, or when the owner writes.'
          : 'Call turn_completed now. It waits until the time is over, or until the owner writes.'
        return { status: 'sleeping', until, next: nextInstruction }
      }),
  })
