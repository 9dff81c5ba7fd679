// Records a chat's files and usage at the start of each goal, and reports the difference at its completion.
import { definePlugin, optional } from '../../../kernel/index.ts'
import {
  InboxContributors,
  Changes,
  Chat,
  Clock,
  CostReported,
  Db,
  DirectoryRequested,
  GoalChanged,
  goalReportActions,
  GoalReports,
  Goals,
  MessageAdded,
  OwnerApi,
} from '../../contracts/index.ts'
import { implement, OwnerActions, Usage, type Goal, type GoalReport, type UsageTotals } from '../../contracts/index.ts'
import { openStore, type Baseline } from './store.ts'

/** A goal that first runs within this time keeps the baseline from its creation, which no edit of the agent can precede. */
const BASELINE_TTL_MS = 60_000

function subtractUsage(current?: UsageTotals, initial?: UsageTotals): Pick<GoalReport, 'costUsd' | 'tokenCount'> {
  if (!current || !initial) return {}
  const tokenCount = current.inputTokens + current.outputTokens - initial.inputTokens - initial.outputTokens
  const costUsd = (current.costUsd ?? 0) - (initial.costUsd ?? 0)
  return { costUsd: costUsd > 0 ? costUsd : undefined, tokenCount: tokenCount > 0 ? tokenCount : undefined }
}

export default definePlugin({
  name: 'goal-report',
  provides: GoalReports,
  needs: {
    db: Db,
    clock: Clock,
    chat: Chat,
    goals: Goals,
    ownerApi: OwnerApi,
    changes: optional(Changes),
    usage: optional(Usage),
  },
  setup(ctx, { db, clock, chat, goals, ownerApi, changes, usage }) {
    const store = openStore(db)
    /** The end of each chat's chain of Git operations, by chat id. */
    const pendingTasks = new Map<string, Promise<void>>()
    /** The snapshot taken for a queued goal before its release, by chat id. */
    const preparedSnapshots = new Map<string, { snapshotId: string; at: number }>()
    /** The reports to which the turn that completed the goal may still add its cost, by chat id. */
    const openReports = new Map<string, { revision: number; initialUsage?: UsageTotals }>()

    /** Runs `task` after the current transaction commits, and after the chat's earlier tasks. */
    function scheduleTask(chatId: string, task: () => Promise<void>): void {
      db.afterCommit(() => {
        const chainedTask = Promise.resolve(pendingTasks.get(chatId))
          .then(task)
          .catch((err: unknown) => ctx.log.warn({ err, chatId }, "failed to read the changes of a goal's files"))
          .finally(() => pendingTasks.get(chatId) === chainedTask && pendingTasks.delete(chatId))
        pendingTasks.set(chatId, chainedTask)
      })
    }

    function findBaseline(chatId: string): Baseline | undefined {
      const baseline = store.findBaseline(chatId)
      return baseline?.goalId === goals.getGoalId(chatId) ? baseline : undefined
    }

    function recordBaseline(chatId: string, hasStarted: boolean): void {
      const goalId = goals.getGoalId(chatId)
      const prepared = preparedSnapshots.get(chatId)
      db.afterCommit(() => preparedSnapshots.delete(chatId))
      const preparedId = prepared && clock.now() - prepared.at <= BASELINE_TTL_MS ? prepared.snapshotId : undefined
      store.saveBaseline(chatId, {
        goalId,
        at: clock.now(),
        hasStarted,
        usage: usage?.getTotals(chatId),
        snapshotId: preparedId,
      })
      if (!changes || preparedId) return
      scheduleTask(chatId, async () => {
        const snapshotId = await changes.createSnapshot(chatId)
        if (!snapshotId) return
        await db.write(() => {
          const baseline = store.findBaseline(chatId)
          if (baseline?.goalId === goalId) store.saveBaseline(chatId, { ...baseline, snapshotId })
        })
      })
    }

    /** A queued goal is created in the commit of its prompt, which is too late to take a snapshot. */
    function prepareSnapshot(chatId: string): void {
      scheduleTask(chatId, async () => {
        const snapshotId = await changes?.createSnapshot(chatId)
        if (snapshotId) preparedSnapshots.set(chatId, { snapshotId, at: clock.now() })
      })
    }

    function updateReport(chatId: string, revision: number, fields: Partial<GoalReport>): void {
      const report = store.findReport(chatId, revision)
      if (report) store.saveReport(chatId, { ...report, ...fields })
    }

    function recordReport(chatId: string, goal: Goal): void {
      const baseline = findBaseline(chatId)
      const ownerMarkdown = goals.getOwnerMarkdown(chatId)
      const report = {
        goal,
        ...(ownerMarkdown !== goal.markdown && { ownerMarkdown }),
        ...subtractUsage(usage?.getTotals(chatId), baseline?.usage),
      }
      store.saveReport(chatId, report)
      db.afterCommit(() => openReports.set(chatId, { revision: goal.revision, initialUsage: baseline?.usage }))
      if (!changes || !baseline) return
      scheduleTask(chatId, async () => {
        // The snapshot may have been pending at the completion, and the next goal may have replaced the baseline since.
        const latestBaseline = store.findBaseline(chatId)
        const { snapshotId } = latestBaseline?.goalId === baseline.goalId ? latestBaseline : baseline
        if (!snapshotId) return
        const [files, { summarizeChanges }] = await Promise.all([
          changes.listChangedFiles(chatId, snapshotId),
          import('./changed-files.ts'),
        ])
        await db.write(() =>
          updateReport(chatId, goal.revision, { changes: summarizeChanges(files, goal.checkCommand) }),
        )
      })
    }

    ctx.on(GoalChanged, ({ chatId, goal }) => {
      openReports.delete(chatId)
      if (goal.status === 'none') return
      if (goal.status === 'completed') return recordReport(chatId, goal)
      const isActive = goal.status === 'active'
      if (goal.revision === goals.getGoalId(chatId)) return recordBaseline(chatId, isActive)
      const baseline = findBaseline(chatId)
      if (!isActive || !baseline || baseline.hasStarted) return
      if (!baseline.snapshotId && !pendingTasks.has(chatId)) recordBaseline(chatId, true)
      else if (clock.now() - baseline.at > BASELINE_TTL_MS) recordBaseline(chatId, true)
      else store.saveBaseline(chatId, { ...baseline, hasStarted: true })
    })
    // Claude Code reports a turn's cost at its end, which follows `goal_finish`.
    ctx.on(CostReported, async ({ chatId }) => {
      const openReport = openReports.get(chatId)
      if (!openReport) return
      openReports.delete(chatId)
      const { revision, initialUsage } = openReport
      const fields = subtractUsage(usage?.getTotals(chatId), initialUsage)
      await db.writeWithRetry(() => updateReport(chatId, revision, fields))
      ownerApi.publish('goal.reportChanged', { chatId, revision }, { topic: `chat:${chatId}` })
    })
    ctx.on(MessageAdded, ({ chatId, message }) => {
      if (message.role === 'user') openReports.delete(chatId)
    })
    // An edit that preceded the baseline's snapshot would be missing from the report.
    ctx.on(DirectoryRequested, ({ chatId, releasesEntry, waitFor }) => {
      if (releasesEntry) prepareSnapshot(chatId)
      const pendingTask = pendingTasks.get(chatId)
      if (pendingTask) waitFor(pendingTask)
    })
    ctx.onStop(() => Promise.all(pendingTasks.values()))

    ctx.add(InboxContributors, {
      name: 'goal-report',
      async getCompletionDetails(chatId, goalRevision) {
        if (!goalRevision) return undefined
        await pendingTasks.get(chatId)
        const report = store.findReport(chatId, goalRevision)
        return report && { ...report, isObjectiveRewritten: report.ownerMarkdown !== undefined }
      },
    })
    ctx.add(
      OwnerActions,
      ...implement(goalReportActions, {
        async 'goal.getReport'({ chatId, revision }) {
          await pendingTasks.get(chat.summary(chatId).id)
          return { report: store.findReport(chatId, revision) }
        },
      }),
    )

    return {
      async getBaselineSnapshot(chatId) {
        await pendingTasks.get(chatId)
        return findBaseline(chatId)?.snapshotId
      },
    }
  },
})
