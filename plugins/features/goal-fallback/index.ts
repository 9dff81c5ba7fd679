// Transfers a goal to its `fallbackAgent` instead of waiting for a usage limit, and returns the chat afterwards.
import { BackchannelError, definePlugin, Type } from '../../../kernel/index.ts'
import { Automation, Chat, Clock, ClockJumped, Db, DeferralsChanged, DriverRegistry } from '../../contracts/index.ts'
import { GoalChanged, GoalFallback, GoalOptions, GoalOptionsChanged, Goals, Pairing } from '../../contracts/index.ts'
import { PairingChanged, UsageLimitCleared, UsageLimitReached, UsageLimits } from '../../contracts/index.ts'
import { ChatChanged, Delivery, Queue, QUEUED_GOAL_KIND, WakeDeferred, WakeDeferrers } from '../../contracts/index.ts'
import type { GoalDefinition, QueueEntry, WakeStatus } from '../../contracts/index.ts'
import { createHandoffs } from './handoffs.ts'
import { openStore, type Takeover } from './store.ts'

const DEFERRER_NAME = 'goal-fallback'
/** A limited agent is also within the reserve, whose deferral may be the longer one. */
const LIMIT_DEFERRER_NAMES = new Set<string | undefined>(['usage-limit', 'usage-reserve'])

const isGoalWithFallback = ({ kind, data }: Pick<QueueEntry, 'kind' | 'data'>): boolean =>
  kind === QUEUED_GOAL_KIND && !!(data as GoalDefinition).options.fallbackAgent

export default definePlugin({
  name: 'goal-fallback',
  provides: GoalFallback,
  needs: {
    db: Db,
    clock: Clock,
    chat: Chat,
    queue: Queue,
    delivery: Delivery,
    goals: Goals,
    pairing: Pairing,
    driverRegistry: DriverRegistry,
    automation: Automation,
    usageLimits: UsageLimits,
  },
  setup(ctx, { db, clock, chat, queue, delivery, goals, pairing, driverRegistry, automation, usageLimits }) {
    const store = openStore(db)
    const handoffs = createHandoffs({ db, chat, delivery, goals, pairing, driverRegistry, store })
    /** For each chat with two limited agents, cancels the timer for the other agent's reset. */
    const timers = new Map<string, () => void>()
    ctx.onStop(() => timers.forEach((cancel) => cancel()))

    /** Only an agent that Backchannel starts itself runs in the chat's directory. */
    function canTakeOver(agent: string): boolean {
      const registeredAgent = driverRegistry.findAgent(agent)
      return !!registeredAgent?.driver.start && !!registeredAgent.offer.isBound
    }

    /** The fallback agent keeps the goal that it took over, and a later one only while that needs and names it. */
    function isReturnDue(chatId: string, { fallbackAgent, original, goalId }: Takeover): boolean {
      const goal = goals.getGoal(chatId)
      if (goal.status === 'completed' || goal.fallbackAgent !== fallbackAgent) return true
      return goals.getGoalId(chatId) !== goalId && !usageLimits.getActiveLimit(original.agent)
    }

    /** `failedAgent` has just reported a limit without a reset time, which defers nothing. */
    function handOffIfDue(chatId: string, failedAgent?: string): void {
      timers.get(chatId)?.()
      timers.delete(chatId)
      const link = chat.has(chatId) && pairing.getPairing(chatId)
      if (!link) return
      const takeover = store.findTakeover(chatId)
      const isWaitingForReset = ({ deferredBy }: WakeStatus): boolean =>
        LIMIT_DEFERRER_NAMES.has(deferredBy) && !!usageLimits.getActiveLimit(link.agent)
      let wakeStatus = automation.getWakeStatus(chatId)
      // A handoff would start a new conversation, whose retries are not paused.
      if (wakeStatus.isPaused) return
      if (wakeStatus.deferredBy === DEFERRER_NAME || isWaitingForReset(wakeStatus)) {
        // A queued goal starts with its wake, which would wait for the limited agent.
        queue.releaseEntryIf(chatId, isGoalWithFallback)
        wakeStatus = automation.getWakeStatus(chatId)
      }
      if (takeover && wakeStatus.deferredBy === DEFERRER_NAME) return handoffs.returnToOriginal(chatId, takeover)

      const { status, fallbackAgent } = goals.getGoal(chatId)
      const hasResetTime = isWaitingForReset(wakeStatus)
      const isLimited = hasResetTime || (failedAgent === link.agent && wakeStatus.phase === 'attention')
      if (!isLimited || status !== 'active' || !fallbackAgent) return
      // Two agents without a reset time would cause an infinite loop of handoffs.
      if (takeover && !takeover.hasResetTime) return
      const otherAgent = takeover?.original.agent ?? fallbackAgent
      if (otherAgent === link.agent || !canTakeOver(otherAgent)) return
      const otherLimit = usageLimits.getActiveLimit(otherAgent)
      if (otherLimit) {
        const evaluateAgain = (): void => evaluateChat(chatId, failedAgent)
        db.afterCommit(() => timers.set(chatId, clock.after(otherLimit.until - clock.now(), evaluateAgain)))
      } else if (takeover) handoffs.returnToOriginal(chatId, takeover)
      else handoffs.handOffToFallback(chatId, link, fallbackAgent, hasResetTime)
    }

    function evaluateChat(chatId: string, failedAgent?: string): void {
      db.writeWithRetry(() => handOffIfDue(chatId, failedAgent)).catch((err: unknown) =>
        ctx.log.error({ err, chatId }, "failed to hand a chat to or from its goal's fallback agent"),
      )
    }

    ctx.add(GoalOptions, {
      name: 'fallbackAgent',
      schema: Type.String({ maxLength: 200 }),
      validate(agent: string) {
        if (canTakeOver(agent)) return
        const names = driverRegistry
          .listAgents()
          .map(({ offer }) => offer.name)
          .filter(canTakeOver)
        const message = `fallbackAgent: "${agent}" is not an agent that Backchannel starts. Choose from: ${names.join(', ') || 'none'}.`
        throw new BackchannelError('invalid', 'invalid_input', message)
      },
    })
    // The chat returns only once it has more work, because a handoff ends the running turn and costs a prompt.
    ctx.add(WakeDeferrers, {
      name: DEFERRER_NAME,
      getDeferral({ chatId }) {
        const takeover = store.findTakeover(chatId)
        if (!takeover || !isReturnDue(chatId, takeover)) return undefined
        return { text: `Returning to ${handoffs.getTitle(takeover.original.agent)}.` }
      },
    })

    ctx.on(WakeDeferred, ({ chatId, deferredBy }) => {
      if (deferredBy === DEFERRER_NAME || LIMIT_DEFERRER_NAMES.has(deferredBy)) evaluateChat(chatId)
    })
    // The owner may have queued a goal, or edited one.
    ctx.on(ChatChanged, ({ id, wake, queued }) => {
      if (queued > 0 && (wake === 'deferred' || wake === 'attention') && !timers.has(id)) evaluateChat(id)
    })
    ctx.on(UsageLimitReached, ({ chatId, agent, limit }) => {
      if (!limit) evaluateChat(chatId, agent)
    })
    function handleGoalChange({ chatId }: { chatId: string }): void {
      if (!goals.getGoal(chatId).fallbackAgent && !store.findTakeover(chatId)) return
      ctx.call(DeferralsChanged, { chatId })
      db.afterCommit(() => evaluateChat(chatId))
    }
    ctx.on(GoalOptionsChanged, handleGoalChange)
    ctx.on(GoalChanged, handleGoalChange)
    const evaluateWaitingChats = (): void => [...timers.keys()].forEach((chatId) => evaluateChat(chatId))
    ctx.on(UsageLimitCleared, evaluateWaitingChats)
    ctx.on(ClockJumped, evaluateWaitingChats)
    ctx.on(PairingChanged, ({ chatId }) => {
      // The owner has paired the chat anew, or unpaired it.
      const takeover = store.findTakeover(chatId)
      if (takeover && takeover.linkId !== pairing.getPairing(chatId)?.id) store.removeTakeover(chatId)
    })
    return { getOriginalAgent: (chatId) => store.findTakeover(chatId)?.original.agent }
  },
})
