// A goal's review: another agent must approve the work before the goal completes.
import { BackchannelError, definePlugin, optional, Type } from '../../../kernel/index.ts'
import {
  Changes,
  ChatProjects,
  Clock,
  Db,
  GoalChanged,
  GoalFields,
  GoalOptions,
  GoalReports,
} from '../../contracts/index.ts'
import { goalReviewActions, GoalReviews, Goals, implement, MAX_REVIEW_ROUNDS } from '../../contracts/index.ts'
import { OwnerActions, ReadOnlySessions, UsageLimits, Workspaces } from '../../contracts/index.ts'
import type { BoundedDiff, GoalClaim, GateResult } from '../../contracts/index.ts'
import { findChatDirectory } from '../../lib/chat-directory.ts'
import { buildReviewPrompt, parseReview, REVIEW_INSTRUCTIONS } from './prompt.ts'
import { createReviewer } from './reviewer.ts'
import { openStore } from './store.ts'

const MAX_DIFF_BYTES = 200_000
const NO_ROUNDS_REASON = `The reviewer did not approve in ${MAX_REVIEW_ROUNDS} rounds.`

const ReviewConfig = Type.Object(
  {
    reviewTimeoutMinutes: Type.Number({
      exclusiveMinimum: 0,
      maximum: 1440,
      default: 20,
      title: 'Review timeout (minutes)',
      description: 'A goal pauses if its reviewer has not answered after this long.',
    }),
  },
  { title: 'Chats & goals' },
)

export default definePlugin({
  name: 'goal-review',
  provides: GoalReviews,
  needs: {
    db: Db,
    clock: Clock,
    goals: Goals,
    sessions: ReadOnlySessions,
    chatProjects: ChatProjects,
    workspaces: optional(Workspaces),
    changes: optional(Changes),
    usageLimits: optional(UsageLimits),
    reports: optional(GoalReports),
  },
  config: { at: 'goals', schema: ReviewConfig },
  setup(ctx, { db, clock, goals, sessions, chatProjects, workspaces, changes, usageLimits, reports }) {
    const store = openStore(db)
    const requestReview = createReviewer(ctx, { clock, sessions, usageLimits })

    async function readDiff(chatId: string): Promise<BoundedDiff | undefined> {
      const snapshotId = await reports?.getBaselineSnapshot(chatId)
      if (!snapshotId) return undefined
      return changes?.getDiff(chatId, snapshotId, MAX_DIFF_BYTES).catch((err: unknown) => {
        ctx.log.warn({ err, chatId }, 'failed to read the diff for a review')
        return undefined
      })
    }

    async function verify(claim: GoalClaim): Promise<GateResult> {
      const { chatId, goalId, goal, signal } = claim
      const agent = goal.reviewerAgent!
      const previousRecord = store.findRecord(chatId, goalId)
      // An approval that did not complete the goal was discarded, so its round is repeated.
      const round = previousRecord?.result.isApproved
        ? previousRecord.roundCount || 1
        : (previousRecord?.roundCount ?? 0) + 1
      if (round > MAX_REVIEW_ROUNDS) return { isPassed: false, pauseReason: NO_ROUNDS_REASON }
      const directory = findChatDirectory({ chatProjects, workspaces }, chatId)
      if (!directory)
        return {
          isPassed: false,
          pauseReason: 'The review cannot run, because this chat has no directory. Assign it to a project.',
        }

      const createSnapshot = async () => changes?.createSnapshot(chatId).catch(() => undefined)
      const snapshotId = await createSnapshot()
      const text = buildReviewPrompt(claim, await readDiff(chatId), previousRecord?.result.findings)
      const prompt = { agent, chatId, directory, instructions: REVIEW_INSTRUCTIONS, text, signal }
      const outcome = await requestReview(claim, prompt, ctx.config.reviewTimeoutMinutes)
      if ('pauseReason' in outcome) return { isPassed: false, ...outcome }
      const review = parseReview(outcome.reply)
      await db.writeWithRetry(() => {
        signal.throwIfAborted()
        store.saveResult(chatId, goalId, { agent, round, revision: goal.revision, ...review })
      })
      if (review.isApproved)
        return { isPassed: true, haveFilesChanged: async () => snapshotId !== (await createSnapshot()) }
      return {
        isPassed: false,
        feedback: `The reviewer did not approve, in round ${round} of ${MAX_REVIEW_ROUNDS}. See lastReview.findings.`,
        pauseReason: round === MAX_REVIEW_ROUNDS ? NO_ROUNDS_REASON : undefined,
      }
    }

    ctx.add(GoalOptions, {
      name: 'reviewerAgent',
      schema: Type.String({ maxLength: 200 }),
      validate(agent: string) {
        const names = sessions.listAgents().map(({ name }) => name)
        if (names.includes(agent)) return
        const choices = names.length > 0 ? `Choose from: ${names.join(', ')}.` : 'None is installed.'
        const message = `reviewerAgent: "${agent}" is not an agent that can run a read-only session. ${choices}`
        throw new BackchannelError('invalid', 'invalid_input', message)
      },
      gate: { order: 20, verify },
    })
    ctx.add(GoalFields, {
      name: 'lastReview',
      getValue: (chatId, { reviewerAgent }) =>
        reviewerAgent && store.findRecord(chatId, goals.getGoalId(chatId))?.result,
    })
    ctx.on(GoalChanged, ({ chatId, goal, by }) => {
      if (by === 'owner' && goal.reviewerAgent) store.renewRounds(chatId, MAX_REVIEW_ROUNDS)
    })
    ctx.add(
      OwnerActions,
      ...implement(goalReviewActions, { 'goal.listReviewers': () => ({ agents: sessions.listAgents() }) }),
    )
    return {}
  },
})
