import { ConfigChanged, definePlugin, optional } from '../../../kernel/index.ts'
import {
  InboxContributors,
  AgentEnded,
  AgentReady,
  AgentReadyInTransaction,
  Automation,
  CanEndTurn,
  Chat,
  ChatChanged,
  ChatDeleted,
  ChatDetails,
  Conversations,
  DeferralsChanged,
  Delivery,
  GoalChanged,
  PairingChanged,
  SummaryContributors,
} from '../../contracts/index.ts'
import {
  Clock,
  Db,
  DriverChanged,
  DriverRegistry,
  Goals,
  Mcp,
  OwnerActions,
  Pairing,
  ChatProjects,
} from '../../contracts/index.ts'
import { ChatStopped, ClockJumped, Retries, RetryPending, ToolCalled } from '../../contracts/index.ts'
import { createOwnerActions } from './actions.ts'
import { AutomationConfig } from './config.ts'
import { recordActivity, recordAgentExit, recordClockJump, recordStop } from './wake-records.ts'
import { shouldSuppressAlert } from './rules/alert-suppression.ts'
import { transferIdleTurnCounts } from './idle-turn-transfer.ts'
import { loadSnapshot, type AutomationDependencies } from './snapshot.ts'
import { createInboxContributor } from './inbox.ts'
import { openStore } from './store.ts'
import { createSummaryContributor } from './summary-contributor.ts'
import { createWakeScheduler } from './scheduler.ts'
import { resumeTimeBudget } from './time-budget.ts'

const NO_RETRIES: Retries = { delayMs: () => undefined, graceMs: () => 180_000 }

export default definePlugin({
  name: 'automation',
  provides: Automation,
  needs: {
    db: Db,
    clock: Clock,
    mcp: Mcp,
    chat: Chat,
    conversations: Conversations,
    delivery: Delivery,
    pairing: Pairing,
    driverRegistry: DriverRegistry,
    goals: optional(Goals),
    retries: optional(Retries),
    chatProjects: optional(ChatProjects),
  },
  config: { at: 'agentChat.automation', schema: AutomationConfig },
  setup(ctx, { mcp, retries = NO_RETRIES, ...needs }) {
    const { db, clock } = needs
    const dependencies: AutomationDependencies = {
      ...needs,
      ctx,
      retries,
      store: openStore(db),
      resumedAt: clock.now(),
      markWakeStateChanged(chatId) {
        needs.chat.refresh(chatId)
        scheduler.requestEvaluation(chatId)
      },
    }
    transferIdleTurnCounts(db, needs.chat, needs.goals)
    const scheduler = createWakeScheduler(dependencies, mcp)
    // The clock may have been set back while the service was down.
    ctx.onReady(() => {
      recordClockJump(dependencies, 0)
      scheduler.start()
    })
    ctx.onDrain(scheduler.stop)
    ctx.on(ClockJumped, ({ ms }) => {
      dependencies.resumedAt = clock.now()
      db.transaction(() => recordClockJump(dependencies, ms))
      scheduler.evaluateAllChats()
    })

    ctx.on(ChatChanged, ({ id }) => scheduler.evaluateChat(id))
    ctx.on(GoalChanged, ({ chatId }) => scheduler.requestEvaluation(chatId))
    ctx.on(PairingChanged, ({ chatId }) => {
      resumeTimeBudget(needs.goals, chatId, needs.goals?.getGoal(chatId))
      scheduler.requestEvaluation(chatId)
    })
    ctx.on(DeferralsChanged, ({ chatId }) =>
      chatId ? scheduler.requestEvaluation(chatId) : scheduler.evaluateDeferrableChats(),
    )
    ctx.on(DriverChanged, scheduler.evaluateWaitingChats)
    ctx.on(AgentReady, ({ chatId }) => scheduler.evaluateChat(chatId))
    ctx.on(AgentReadyInTransaction, ({ chatId }) => scheduler.startDueWake(chatId))
    ctx.on(ConfigChanged, scheduler.evaluateAllChats)
    ctx.on(ToolCalled, ({ chatId, isWork }) => recordActivity(dependencies, chatId, isWork))
    ctx.on(ChatStopped, ({ chatId }) => recordStop(dependencies, chatId))
    ctx.on(AgentEnded, ({ chatId, ending: exitReason }) => recordAgentExit(dependencies, chatId, exitReason))
    ctx.on(ChatDeleted, ({ chatId }) => {
      dependencies.store.remove(chatId)
      db.afterCommit(() => scheduler.removeChat(chatId))
    })

    ctx.add(SummaryContributors, createSummaryContributor(scheduler))
    ctx.on(CanEndTurn, ({ chatId }) =>
      loadSnapshot(dependencies, chatId)?.inputs.processState === 'running' && ctx.config.enabled ? true : undefined,
    )
    ctx.on(RetryPending, ({ chatId, event }) => {
      const snapshot = loadSnapshot(dependencies, chatId)
      return (snapshot && shouldSuppressAlert(event, snapshot.state, snapshot.inputs, snapshot.status)) || undefined
    })
    ctx.add(ChatDetails, { name: 'wake', of: scheduler.getWakeStatus })
    ctx.add(InboxContributors, createInboxContributor(scheduler.getWakeStatus))
    ctx.add(OwnerActions, ...createOwnerActions(dependencies, scheduler))
    return { getWakeStatus: scheduler.getWakeStatus }
  },
})
