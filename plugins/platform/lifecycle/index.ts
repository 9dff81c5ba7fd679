// Stops or restarts the service on request, at once or when no turn is running.
import { BackchannelError, definePlugin, optional } from '../../../kernel/index.ts'
import { Chat, ChatDeleted, ChatPublished, Db, DeferralsChanged, implement } from '../../contracts/index.ts'
import { Lifecycle, lifecycleActions, OwnerActions, ShutdownRequested, WakeDeferrers } from '../../contracts/index.ts'
import { DriverChanged, Workspaces, type ActionOutput, type ChatSummary } from '../../contracts/index.ts'
import { createActionClient } from '../../lib/action-client.ts'
import { restartCommand, stopCommand } from './commands.ts'

export default definePlugin({
  name: 'lifecycle',
  provides: Lifecycle,
  needs: { db: Db, chat: Chat, workspaces: optional(Workspaces) },
  commands: [stopCommand, restartCommand],
  setup(ctx, { db, chat, workspaces }) {
    const act = createActionClient(ctx)
    let pendingShutdown: 'stop' | 'restart' | undefined

    async function isBusy({ id: chatId, status, hasBackgroundWork }: ChatSummary): Promise<boolean> {
      if (status === 'working' || status === 'waking' || hasBackgroundWork) return true
      // A turn continues during an approval or a side question.
      if (status !== 'needs_owner' || !workspaces) return false
      return (await act('workspace.get', { chatId })).agentProcess === 'running'
    }

    async function listBusyChats(): Promise<ChatSummary[]> {
      const summaries = chat.listIds().map((chatId) => chat.summary(chatId))
      const busyFlags = await Promise.all(summaries.map(isBusy))
      return summaries.filter((_, index) => busyFlags[index])
    }

    function setPendingShutdown(shutdown: typeof pendingShutdown): void {
      pendingShutdown = shutdown
      db.transaction(() => ctx.call(DeferralsChanged, {}))
    }

    async function shutDownIfIdle(): Promise<ChatSummary[]> {
      const busyChats = pendingShutdown ? await listBusyChats() : []
      if (pendingShutdown && busyChats.length === 0)
        ctx.call(ShutdownRequested, { isRestart: pendingShutdown === 'restart' })
      return busyChats
    }

    async function requestShutdown(isRestart: boolean, whenIdle = false): Promise<ActionOutput<'service.stop'>> {
      if (whenIdle) setPendingShutdown(isRestart ? 'restart' : 'stop')
      else ctx.call(ShutdownRequested, { isRestart })
      return { busyChats: whenIdle ? (await shutDownIfIdle()).map(({ id, title }) => ({ id, title })) : [] }
    }

    ctx.add(WakeDeferrers, {
      name: 'lifecycle',
      getDeferral: () =>
        pendingShutdown && {
          text: `Backchannel will ${pendingShutdown} when the running turns have ended.`,
          suspendsTimeBudget: true,
        },
    })
    ctx.on(ChatPublished, ({ status }) => (status === 'working' ? undefined : shutDownIfIdle()))
    const scheduleIdleCheck = (): void => pendingShutdown && db.afterCommit(() => void shutDownIfIdle())
    ctx.on(ChatDeleted, scheduleIdleCheck)
    ctx.on(DriverChanged, scheduleIdleCheck)
    ctx.add(
      OwnerActions,
      ...implement(lifecycleActions, {
        'service.stop': ({ whenIdle }) => requestShutdown(false, whenIdle),
        'service.restart'({ whenIdle }) {
          const { error } = ctx.kernel.config
          if (error) {
            throw new BackchannelError('invalid', 'invalid_config', `The service would not start. First fix ${error}`)
          }
          if (!process.execve) {
            const message = `Restart is not available on ${process.platform}. Stop the service, then start it again.`
            throw new BackchannelError('invalid', 'unsupported_system', message)
          }
          return requestShutdown(true, whenIdle)
        },
        'service.getPendingShutdown': () => ({ pendingShutdown }),
        'service.cancelShutdown'() {
          setPendingShutdown(undefined)
          return {}
        },
      }),
    )
    return {}
  },
})
