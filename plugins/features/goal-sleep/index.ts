import { definePlugin } from '../../../kernel/index.ts'
import {
  InboxContributors,
  AgentTools,
  Chat,
  ChatDeleted,
  Clock,
  ClockJumped,
  Db,
  DeferralsChanged,
} from '../../contracts/index.ts'
import { GoalChanged, GoalFields, Goals, GoalSleep, GoalWaiting, ManagedHolds } from '../../contracts/index.ts'
import { MessageAdded, OwnerSending, Queue, TakeAgentNotice, WakeDeferrers } from '../../contracts/index.ts'
import type { AgentNotice, Hold, Sleep } from '../../contracts/index.ts'
import { createInboxContributor } from './inbox.ts'
import { openStore } from './store.ts'
import { createSleepTool } from './tool.ts'

/** Makes Steer the default, so that a script's `backchannel send` reaches the agent that waits for it. */
const HOLD: Hold = { name: 'goal-sleep', label: "the agent's sleep", steersByDefault: true }

const SLEEPING_NOTICE: AgentNotice = { status: 'sleeping', next: 'Your sleep is not over: call turn_completed again.' }
const AWAKE_NOTICE: AgentNotice = { status: 'goal_unfinished', next: 'Your sleep is over: go on with the goal.' }

export default definePlugin({
  name: 'goal-sleep',
  provides: GoalSleep,
  needs: { db: Db, clock: Clock, chat: Chat, queue: Queue, goals: Goals },
  setup(ctx, { db, clock, chat, queue, goals }) {
    const store = openStore(db)
    const timers = new Map<string, () => void>()
    /** The chats whose sleep has ended during an open wait, which has not been notified yet. */
    const awakenedChatIds = new Set<string>()
    ctx.onStop(() => timers.forEach((cancel) => cancel()))

    function endSleep(chatId: string): boolean {
      if (!store.findSleep(chatId)) return false
      store.removeSleep(chatId)
      queue.removeHold(chatId, HOLD.name)
      publishChange(chatId)
      return true
    }

    /** For an end that gives an open wait no message or notice of its own. */
    function wakeAgent(chatId: string): void {
      if (endSleep(chatId) && chat.summary(chatId).listening) awakenedChatIds.add(chatId)
    }

    function publishChange(chatId: string): void {
      chat.refresh(chatId)
      ctx.call(DeferralsChanged, { chatId })
      db.afterCommit(() => scheduleEnd(chatId))
    }

    function scheduleEnd(chatId: string): void {
      timers.get(chatId)?.()
      timers.delete(chatId)
      const sleep = store.findSleep(chatId)
      if (sleep)
        timers.set(
          chatId,
          clock.after(Math.max(1, sleep.until - clock.now()), () => endSleepIfDue(chatId)),
        )
    }

    function endSleepIfDue(chatId: string): void {
      db.writeWithRetry(() => {
        if ((store.findSleep(chatId)?.until ?? Infinity) <= clock.now()) wakeAgent(chatId)
        // The timer can fire slightly early.
        else db.afterCommit(() => scheduleEnd(chatId))
      }).catch((err: unknown) => ctx.log.error({ err, chatId }, "failed to end a goal's sleep"))
    }

    function beginSleep(chatId: string, sleep: Sleep): void {
      awakenedChatIds.delete(chatId)
      store.saveSleep(chatId, sleep)
      queue.addHold(chatId, HOLD)
      publishChange(chatId)
    }

    const scheduleAll = (): void => store.listChatIds().forEach(scheduleEnd)
    ctx.onReady(scheduleAll)
    ctx.on(ClockJumped, scheduleAll)

    ctx.add(AgentTools, createSleepTool({ db, clock, chat, goals }, beginSleep))
    ctx.add(ManagedHolds, HOLD.name)
    ctx.add(GoalFields, { name: 'sleep', getValue: store.findSleep })
    ctx.add(WakeDeferrers, {
      name: 'goal-sleep',
      getDeferral({ chatId, isUnattended }) {
        const sleep = isUnattended ? store.findSleep(chatId) : undefined
        return sleep && { text: `Sleeping: “${sleep.reason}”.`, until: sleep.until, canEnd: true }
      },
      endDeferral: ({ chatId }) => wakeAgent(chatId),
    })

    ctx.add(InboxContributors, createInboxContributor(store.findSleep))
    ctx.on(GoalWaiting, ({ chatId }) => store.findSleep(chatId) && SLEEPING_NOTICE)
    ctx.on(TakeAgentNotice, ({ chatId }) => {
      if (!awakenedChatIds.delete(chatId)) return undefined
      // As with a wake, this begins a turn, so the turn budget bounds a loop of sleeps.
      const { status, revision } = goals.enforceLimits(chatId)
      if (status !== 'active') return undefined
      goals.recordContinuation(chatId, revision)
      return AWAKE_NOTICE
    })
    // This also covers a queued message, which the agent does not see.
    ctx.on(OwnerSending, ({ chatId }) => {
      wakeAgent(chatId)
      return undefined
    })
    ctx.on(MessageAdded, ({ chatId, message }) => {
      if (message.role !== 'user') return
      endSleep(chatId)
      awakenedChatIds.delete(chatId)
    })
    ctx.on(GoalChanged, ({ chatId }) => void endSleep(chatId))
    ctx.on(ChatDeleted, ({ chatId }) => {
      awakenedChatIds.delete(chatId)
      db.afterCommit(() => scheduleEnd(chatId))
    })
    return { getSleep: store.findSleep }
  },
})
