import { definePlugin, Type } from '../../../kernel/index.ts'
import {
  AgentTools,
  HandoffContextProviders,
  Chat,
  ChatDeleted,
  ChatDetails,
  Clock,
  Conversations,
  Db,
  implement,
  FileMirrors,
} from '../../contracts/index.ts'
import {
  ImportHandlers,
  defineImportHandler,
  OwnerActions,
  Rollout,
  rolloutActions,
  ToolCalled,
  ToolExtensions,
} from '../../contracts/index.ts'
import type { FileMirrorEntry, Report } from '../../contracts/index.ts'
import { openStore } from './store.ts'
import { REMINDER, createRolloutTools } from './tools.ts'

const RolloutConfig = Type.Object(
  {
    rolloutEnabled: Type.Boolean({
      default: true,
      restart: true,
      title: 'Progress reports',
      description: 'Lets the agent keep progress reports.',
    }),
    rolloutReminderInterval: Type.Integer({
      minimum: 1,
      maximum: 10_000,
      default: 25,
      title: 'Work calls between reports',
      description: 'The agent is reminded to report after this many work calls.',
    }),
  },
  { title: 'Chats & goals' },
)

const REPORT_PAGE_SIZE = 20

function formatReportEntry({ number: reportNumber, at, status, progress, nextSteps }: Report): FileMirrorEntry {
  const sections = [
    `## Report ${reportNumber} · ${new Date(at).toISOString()}`,
    status,
    '### Progress',
    progress,
    '### Next steps',
    nextSteps,
  ]
  return { number: reportNumber, text: `${sections.join('\n\n')}\n\n<!-- end of report ${reportNumber} -->\n\n` }
}

export default definePlugin({
  name: 'rollout',
  provides: Rollout,
  needs: { db: Db, clock: Clock, chat: Chat, conversations: Conversations, fileMirrors: FileMirrors },
  config: { at: 'agentChat', schema: RolloutConfig, enabledBy: 'rolloutEnabled' },
  setup(ctx, { db, clock, chat, conversations, fileMirrors }) {
    const store = openStore(db)
    const mirrorFile = fileMirrors.open(ctx, {
      fileName: 'rollout.md',
      header:
        "# Rollout\n\nThe agent's progress reports, oldest first. This file is a copy: editing it changes nothing.\n\n",
      listEntriesAfter: (chatId, reportNumber) => store.listAfter(chatId, reportNumber).map(formatReportEntry),
    })
    ctx.add(AgentTools, ...createRolloutTools({ db, clock, chat, conversations, store, mirrorFile }))

    ctx.add(
      ImportHandlers,
      defineImportHandler('report', (chatId, { at, status, progress, nextSteps }) => {
        store.add(chatId, { at, status, progress, nextSteps })
        mirrorFile.scheduleUpdate(chatId)
        chat.refresh(chatId)
      }),
    )

    // The reminder is deferred, because the work call may be a native tool whose result cannot include it.
    const chatsDueForReminder = new Set<string>()
    ctx.on(ToolCalled, ({ chatId, call, isWork }) => {
      if (call?.tool.name === 'rollout_update') return void chatsDueForReminder.delete(chatId)
      if (isWork && store.incrementWorkCallCount(chatId) % ctx.config.rolloutReminderInterval === 0)
        chatsDueForReminder.add(chatId)
    })
    const takeReminder = (chatId: string | undefined): string | undefined =>
      chatId && chatsDueForReminder.delete(chatId) ? REMINDER : undefined
    ctx.add(ToolExtensions, {
      notice: (call) => takeReminder(chatsDueForReminder.size > 0 ? conversations.findChatId(call) : undefined),
    })

    const getLatestReport = (chatId: string) => store.getLatestReport(chatId) ?? null
    ctx.add(ChatDetails, { name: 'rollout', of: getLatestReport })
    ctx.add(HandoffContextProviders, { name: 'rollout', getContext: getLatestReport })
    ctx.on(ChatDeleted, ({ chatId }) => store.remove(chatId))
    ctx.add(
      OwnerActions,
      ...implement(rolloutActions, {
        'rollout.list': ({ chatId, before = Infinity }) => ({
          reports: store.listBefore(chat.summary(chatId).id, before, REPORT_PAGE_SIZE),
        }),
      }),
    )
    return { getLatestReport: store.getLatestReport }
  },
})
