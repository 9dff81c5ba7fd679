import { BackchannelError, Type } from '../../../kernel/index.ts'
import {
  defineTool,
  type AgentTool,
  type Chat,
  type Clock,
  type Conversations,
  type Db,
  type FileMirrorHandle,
  type Report,
} from '../../contracts/index.ts'
import type { RolloutStore } from './store.ts'

const MAX_REPORT_BYTES = 16 * 1024
const MAX_READ_REPORTS = 5
const MAX_READ_CHARACTERS = 10_000

export const REMINDER = 'A checkpoint is due: call rollout_update with where the work stands.'

const annotations = { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: false }

/** Returns the newest report, and older ones while the total is within `MAX_READ_CHARACTERS`. */
function limitReportsBySize(newestFirst: Report[]): Report[] {
  let characterCount = 0
  return newestFirst.filter(({ status, progress, nextSteps }, index) => {
    characterCount += status.length + progress.length + nextSteps.length
    return index === 0 || characterCount <= MAX_READ_CHARACTERS
  })
}

export function createRolloutTools({
  db,
  clock,
  chat,
  conversations,
  store,
  mirrorFile,
}: {
  db: Db
  clock: Clock
  chat: Chat
  conversations: Conversations
  store: RolloutStore
  mirrorFile: FileMirrorHandle
}): AgentTool[] {
  return [
    defineTool({
      name: 'rollout_read',
      title: 'Read the progress reports',
      description:
        'Returns the latest progress reports of this chat, oldest first. Call it when you have lost your context.',
      input: { before: Type.Optional(Type.Integer({ description: 'A report number, to read further back.' })) },
      annotations: { ...annotations, readOnlyHint: true },
      kind: 'control',
      run({ before = Infinity }, call) {
        const reports = limitReportsBySize(store.listBefore(chat.idOf(call), before, MAX_READ_REPORTS)).reverse()
        return { status: 'ok', reports, more: (reports[0]?.number ?? 1) > 1 }
      },
    }),

    defineTool({
      name: 'rollout_update',
      title: 'Record progress',
      description:
        'Saves a checkpoint from which you, or an agent that knows nothing of this conversation, could pick the work ' +
        'up. Call it at milestones of long work and when a notice asks. The owner can look at it, but is not alerted.',
      input: {
        requestId: Type.String({
          minLength: 1,
          maxLength: 512,
          description: 'A new id for each report. A retry reuses it.',
        }),
        status: Type.String({ pattern: '\\S', description: 'Where the work stands, in one line.' }),
        progress: Type.String({ description: 'What is done and what you learned, in Markdown.' }),
        nextSteps: Type.String({ description: 'What is left, in Markdown.' }),
      },
      annotations,
      run({ requestId, status, progress, nextSteps }, call) {
        if (Buffer.byteLength(status + progress + nextSteps) > MAX_REPORT_BYTES) {
          throw new BackchannelError(
            'too_large',
            'report_too_large',
            'The report is over the limit of 16 KiB. Shorten it.',
          )
        }
        const content = {
          status: status.toWellFormed(),
          progress: progress.toWellFormed(),
          nextSteps: nextSteps.toWellFormed(),
        }
        return db.write(() =>
          conversations.runOnce(call, requestId, content, () => {
            const chatId = chat.idOf(call)
            const reportNumber = store.add(chatId, { at: clock.now(), ...content })
            chat.refresh(chatId)
            mirrorFile.scheduleUpdate(chatId)
            return { status: 'ok', number: reportNumber, next: 'Go on with your work.' }
          }),
        )
      },
    }),
  ]
}
