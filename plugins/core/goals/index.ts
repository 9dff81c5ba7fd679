import { definePlugin } from '../../../kernel/index.ts'
import {
  InboxContributors,
  AgentInstructions,
  AgentTools,
  HandoffContextProviders,
  Chat,
  ChatDeleted,
  ChatDetails,
  ChatStopped,
  Conversations,
  Delivery,
  Queue,
  TakeAgentNotice,
} from '../../contracts/index.ts'
import {
  Clock,
  ClockJumped,
  Db,
  Goals,
  MessageAdded,
  OwnerActions,
  OwnerSending,
  GoalChanged,
  GoalWaiting,
} from '../../contracts/index.ts'
import { ImportHandlers, ManagedHolds, ToolExtensions, ToolCalled, TurnCompleting } from '../../contracts/index.ts'
import { ClaimRegistry } from './claims.ts'
import { GoalsConfig } from './config.ts'
import { createGoalImportHandler } from './import-handler.ts'
import { createGoalStateMachine } from './state-machine.ts'
import { createOptionRegistry } from './options.ts'
import { createOwnerOperations } from './owner-operations.ts'
import { createRunawayGuard } from './runaway-guard.ts'
import { createService } from './service.ts'
import { createInboxContributor } from './inbox.ts'
import { openStore } from './store.ts'
import { createGoalTools } from './tools.ts'
import { applyTurnEnd, HOLD_NAME, getQueueHold, applyPause, renewBudgets } from './transitions.ts'
import {
  GOAL_CHANGED_RESULT,
  HANDOFF_INSTRUCTIONS,
  INSTRUCTIONS,
  GOAL_ACTIVE_RESULT,
  GOAL_BLOCKED_RESULT,
  GOAL_VERIFYING_RESULT,
} from './prompts.ts'
import { createVerifier } from './verification.ts'

export default definePlugin({
  name: 'goals',
  provides: Goals,
  needs: { db: Db, clock: Clock, chat: Chat, queue: Queue, conversations: Conversations, delivery: Delivery },
  config: { at: 'goals', schema: GoalsConfig },
  setup(ctx, { db, clock, chat, queue, conversations, delivery }) {
    const store = openStore(db)
    const claims = new ClaimRegistry()
    const stateMachine = createGoalStateMachine(ctx, { db, clock, chat, queue, store }, claims)
    const runawayGuard = createRunawayGuard(db, chat)
    const verifier = createVerifier(ctx, { db, clock, chat, delivery, store, stateMachine, runawayGuard, claims })
    const dependencies = {
      db,
      chat,
      queue,
      conversations,
      stateMachine,
      store,
      optionRegistry: createOptionRegistry(ctx),
    }
    const ownerOperations = createOwnerOperations(dependencies)

    function handleClockJump({ ms }: { ms: number }): void {
      store.skipTime(ms, clock.now())
      for (const chatId of store.listActiveChats()) {
        stateMachine.scheduleTimeBudgetCheck(chatId)
        chat.refresh(chatId)
      }
    }

    function saveActiveTimes(): Promise<void> | undefined {
      const chatIds = store.listActiveChats()
      if (chatIds.length === 0) return undefined
      return db
        .write(() => chatIds.forEach((chatId) => store.saveActiveTime(chatId, clock.now())))
        .catch((err: unknown) => ctx.log.warn({ err }, 'failed to save the active time of goals'))
    }

    /** Marks a pending change notice as delivered. Returns whether there was one. */
    function deliverChangeNotice(chatId: string): boolean {
      const isPending = store.getChangeNotice(chatId) === 'untold'
      if (isPending) store.updateChangeNotice(chatId, 'told')
      return isPending
    }

    /** Returns whether the goal stays active. A turn that only delivers the change notice is not counted. */
    const startNextTurn = (chatId: string): boolean =>
      deliverChangeNotice(chatId) || stateMachine.applyTransition(chatId, 'budget', applyTurnEnd).status === 'active'

    /** The owner may have lifted a goal's hold while this plugin was disabled. */
    function restoreHolds(): void {
      // A chat that was deleted while this plugin was disabled leaves an orphaned goal.
      const chatIds = new Set(chat.listIds())
      for (const chatId of store.listUnfinishedChats()) {
        if (!chatIds.has(chatId)) store.remove(chatId)
        else if (!chat.summary(chatId).holds.some(({ name }) => name === HOLD_NAME)) {
          queue.addHold(chatId, getQueueHold(stateMachine.getRow(chatId), false)!)
        }
      }
    }
    ctx.add(ManagedHolds, HOLD_NAME)
    restoreHolds()

    // The time since the last save was downtime. This precedes every transition, which would count it.
    try {
      store.skipTime(Infinity, clock.now())
    } catch (err) {
      ctx.log.warn({ err }, 'failed to exclude the downtime from the active time of goals')
    }
    ctx.onReady(() => store.listActiveChats().forEach((chatId) => stateMachine.scheduleTimeBudgetCheck(chatId)))
    ctx.onDrain(saveActiveTimes)
    ctx.on(ClockJumped, handleClockJump)

    ctx.add(OwnerActions, ...ownerOperations.actions)
    ctx.add(ChatDetails, { name: 'goal', of: (chatId) => stateMachine.getView(chatId) })
    ctx.add(
      InboxContributors,
      createInboxContributor((chatId) => stateMachine.getView(chatId)),
    )
    ctx.add(ImportHandlers, createGoalImportHandler(dependencies))
    ctx.on(OwnerSending, ownerOperations.runCommand)
    ctx.on(
      ChatStopped,
      ({ chatId, reason = 'Stop was pressed.' }) =>
        void stateMachine.applyTransition(chatId, 'owner', (goal) => applyPause(goal, reason)),
    )
    ctx.on(ChatDeleted, ({ chatId }) => store.remove(chatId))
    ctx.on(MessageAdded, ({ chatId, message }) => {
      if (message.role === 'user' && store.get(chatId)?.usedTurns)
        stateMachine.applyTransition(chatId, 'owner', renewBudgets)
    })

    ctx.add(AgentInstructions, INSTRUCTIONS)
    ctx.add(AgentTools, ...createGoalTools(dependencies, verifier, claims))
    ctx.add(HandoffContextProviders, {
      name: 'goal',
      getContext: (chatId) => {
        store.updateChangeNotice(chatId, null)
        return stateMachine.getView(chatId)
      },
      getInstruction: (chatId) => HANDOFF_INSTRUCTIONS[stateMachine.get(chatId).status],
    })
    ctx.add(ToolExtensions, {
      notice(call) {
        const chatId = conversations.findChatId(call)
        return chatId && store.getChangeNotice(chatId) ? GOAL_CHANGED_RESULT.next : undefined
      },
    })
    ctx.on(TakeAgentNotice, ({ chatId }) => (deliverChangeNotice(chatId) ? GOAL_CHANGED_RESULT : undefined))
    ctx.on(TurnCompleting, ({ chatId, hasEnded }) => {
      const claim = claims.findActive(chatId)
      // Inside the transaction that completes the goal, its claim has not been cancelled yet.
      if (claim && claim.revision === store.get(chatId)?.revision) {
        claim.hasTurnEnded = !!hasEnded
        return { ...GOAL_VERIFYING_RESULT, shouldWait: true, hasDeadline: true }
      }
      const status = store.get(chatId)?.status
      if (status === 'blocked') return { ...GOAL_BLOCKED_RESULT, shouldWait: true }
      const waitNotice = status === 'active' ? ctx.call(GoalWaiting, { chatId }) : undefined
      if (waitNotice) return { ...waitNotice, shouldWait: true, hasDeadline: true }
      return status === 'active' && (hasEnded || startNextTurn(chatId))
        ? { ...GOAL_ACTIVE_RESULT, shouldWait: false }
        : undefined
    })

    ctx.on(ToolCalled, ({ chatId, isWork }) => {
      if (isWork) runawayGuard.resetCount(chatId)
    })
    ctx.on(GoalChanged, ({ chatId, by }) => {
      if (by !== 'agent') runawayGuard.resetCount(chatId)
    })
    return createService(dependencies, runawayGuard, claims)
  },
})
