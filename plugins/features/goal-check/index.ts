// A goal's check: a shell command that must exit with code 0 before the goal completes.
import { definePlugin, optional, Type } from '../../../kernel/index.ts'
import { Changes, ChatProjects, Clock, Db, GoalChanged, goalCheckActions, GoalChecks } from '../../contracts/index.ts'
import { GoalFields, GoalOptions, Goals, implement, OwnerActions, Programs, Workspaces } from '../../contracts/index.ts'
import type { GoalClaim, GateResult } from '../../contracts/index.ts'
import { findChatDirectory } from '../../lib/chat-directory.ts'
import { openStore } from './store.ts'

const CheckConfig = Type.Object(
  {
    checkTimeoutMinutes: Type.Number({
      exclusiveMinimum: 0,
      maximum: 1440,
      default: 30,
      title: 'Check timeout (minutes)',
      description: "A goal's check fails, and its processes are ended, if it runs for this long.",
    }),
  },
  { title: 'Chats & goals' },
)

const NO_DIRECTORY_REASON = 'The check cannot run, because this chat has no directory. Assign it to a project.'

export default definePlugin({
  name: 'goal-check',
  provides: GoalChecks,
  needs: {
    db: Db,
    clock: Clock,
    goals: Goals,
    programs: Programs,
    chatProjects: ChatProjects,
    workspaces: optional(Workspaces),
    changes: optional(Changes),
  },
  config: { at: 'goals', schema: CheckConfig },
  setup(ctx, { db, clock, goals, programs, chatProjects, workspaces, changes }) {
    const store = openStore(db)
    const findDirectory = (chatId: string) => findChatDirectory({ chatProjects, workspaces }, chatId)

    async function terminateOrphans(markers: string[]): Promise<void> {
      for (const marker of markers) {
        await programs.terminateMarked(marker)
        await db.write(() => store.removeRunMarker(marker))
      }
    }
    const orphansTerminated = terminateOrphans(store.listRunMarkers()).catch((err: unknown) =>
      ctx.log.warn({ err }, 'failed to terminate the processes of an interrupted check'),
    )
    ctx.onStop(() => orphansTerminated)

    async function verify(claim: GoalClaim): Promise<GateResult> {
      const directory = findDirectory(claim.chatId)
      const project = chatProjects.getProject(claim.chatId)
      // An agent may select the project of a chat that has none, and could choose one in which the check passes.
      const pauseReason = !directory
        ? NO_DIRECTORY_REASON
        : project && store.isUnassigned(claim.chatId)
          ? `The chat joined the project "${project.name}" after the check was set, so the check has not run there.`
          : undefined
      if (pauseReason) return { isPassed: false, pauseReason }
      const [{ verifyCheck }] = await Promise.all([import('./verify.ts'), orphansTerminated])
      const options = { directory: directory!, timeoutMinutes: ctx.config.checkTimeoutMinutes }
      return verifyCheck({ kernel: ctx.kernel, db, clock, programs, changes, store }, claim, options)
    }

    ctx.add(GoalOptions, {
      name: 'checkCommand',
      schema: Type.String({ maxLength: 2000, pattern: '^[^\\u0000]*$', examples: ['npm test'] }),
      isInherited: true,
      onSave(command: string, chatId) {
        const project = chatProjects.getProject(chatId)
        if (project) store.saveDefaultCommand(project.name, command)
      },
      gate: { order: 10, verify },
    })
    ctx.add(GoalFields, {
      name: 'lastCheck',
      getValue(chatId, { checkCommand }) {
        const result = checkCommand ? store.findRecord(chatId, goals.getGoalId(chatId))?.result : undefined
        return result?.command === checkCommand ? result : undefined
      },
    })
    ctx.on(GoalChanged, ({ chatId, goal, by }) => {
      if (by !== 'owner' || !goal.checkCommand) return
      store.setUnassigned(chatId, !chatProjects.getProject(chatId))
      store.resetRepeatCount(chatId)
    })
    ctx.add(
      OwnerActions,
      ...implement(goalCheckActions, {
        'goal.getCheckDefaults'({ chatId }) {
          const project = chatProjects.getProject(chatId)
          return { checkCommand: project && store.findDefaultCommand(project.name), directory: findDirectory(chatId) }
        },
      }),
    )
    return {}
  },
})
