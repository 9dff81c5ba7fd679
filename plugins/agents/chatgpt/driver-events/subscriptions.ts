// The lifecycle of subscriptions. A chat is paired with this driver exactly while it has one.
import { BackchannelError, type PluginContext } from '../../../../kernel/index.ts'
import type { Chat, Clock, Db, Mcp, Pairing } from '../../../contracts/index.ts'
import { findChatSummary } from '../../../lib/chat-summary.ts'
import { formatEndWarning, getEndPolicy, type EndReason } from './end-reasons.ts'
import { SUBSCRIBE_ERRORS } from './prompts.ts'
import { openStore, type Subscriber, type Subscription } from './store.ts'

export const AGENT_NAME = 'chatgpt-events'

export type Subscriptions = ReturnType<typeof createSubscriptions>

/** `sendTermination` runs after the commit that ended `subscription`. */
export function createSubscriptions(
  ctx: PluginContext,
  { db, clock, chat, pairing, mcp }: { db: Db; clock: Clock; chat: Chat; pairing: Pairing; mcp: Mcp },
  sendTermination: (subscription: Subscription, message: string) => void,
) {
  const store = openStore(db, ctx.name)
  /** Cancels the expiry timer of each chat that may have a subscription. Any other chat costs no query. */
  const expiryTimers = new Map<string, () => void>(store.listAll().map(({ chatId }) => [chatId, () => {}]))
  ctx.onStop(() => expiryTimers.forEach((cancelTimer) => cancelTimer()))

  const findStored = (chatId: string): Subscription | undefined =>
    expiryTimers.has(chatId) ? store.findByChatId(chatId) : undefined

  function isPaired(chatId: string): boolean {
    const link = pairing.getPairing(chatId)
    return link?.agent === AGENT_NAME && link.state === 'verified'
  }

  function findInvalidReason({ chatId, generation, tokenId }: Subscriber): EndReason | undefined {
    const summary = findChatSummary(chat, chatId)
    if (!summary) return 'deleted'
    if (summary.generation !== generation) return 'handedOff'
    return tokenId === (mcp.tokenId ?? '') ? undefined : 'tokenRotated'
  }

  function findEndReason(subscription: Subscription): EndReason | undefined {
    const invalidReason = findInvalidReason(subscription)
    if (invalidReason) return invalidReason
    if (!isPaired(subscription.chatId)) return 'owner'
    return subscription.expiresAt <= clock.now() ? 'expired' : undefined
  }

  function scheduleExpiry(chatId: string): void {
    expiryTimers.get(chatId)?.()
    const subscription = store.findByChatId(chatId)
    if (!subscription) return void expiryTimers.delete(chatId)
    const cancelTimer = clock.after(Math.max(0, subscription.expiresAt - clock.now()), () => {
      db.writeWithRetry(() => revalidateAndReschedule(chatId)).catch((err: unknown) =>
        ctx.log.error({ err, chatId }, 'failed to end an expired event subscription'),
      )
    })
    expiryTimers.set(chatId, cancelTimer)
  }

  function endSubscription(chatId: string, reason: EndReason): void {
    const subscription = findStored(chatId)
    if (!subscription) return
    const { warning, termination, blocksRenewal } = getEndPolicy(reason)
    db.transaction(() => {
      store.remove(chatId)
      db.afterCommit(() => {
        scheduleExpiry(chatId)
        if (termination) sendTermination(subscription, termination)
      })
      if (reason === 'deleted' || reason === 'replaced') return
      if (blocksRenewal) store.addBlock(subscription)
      // A handoff leaves the pairing `lapsed`, as with any driver.
      if (isPaired(chatId)) pairing.removePairing(chatId)
      if (warning)
        chat.postEntry(chatId, { role: 'warning', label: 'Subscription ended', text: formatEndWarning(warning) })
      chat.refresh(chatId)
    })
  }

  /** Ends the chat's subscription if it is no longer valid. */
  function revalidate(chatId: string): void {
    const subscription = findStored(chatId)
    const reason = subscription && findEndReason(subscription)
    if (reason) endSubscription(chatId, reason)
  }

  function revalidateAndReschedule(chatId: string): void {
    revalidate(chatId)
    db.afterCommit(() => scheduleExpiry(chatId))
  }

  /** Throws an error for the agent unless `subscriber` may subscribe. */
  function assertCanSubscribe(subscriber: Subscriber): void {
    if (findInvalidReason(subscriber))
      throw new BackchannelError('forbidden', 'subscription_refused', SUBSCRIBE_ERRORS.noChat)
    if (store.hasBlock(subscriber))
      throw new BackchannelError('forbidden', 'subscription_refused', SUBSCRIBE_ERRORS.blocked)
  }

  db.afterRestore(ctx.name, () => expiryTimers.keys().forEach((chatId) => endSubscription(chatId, 'restored')))

  return {
    hasAny: (): boolean => expiryTimers.size > 0,
    findById: store.findById,
    listAll: store.listAll,
    findValid(chatId: string): Subscription | undefined {
      const subscription = findStored(chatId)
      return subscription && !findEndReason(subscription) ? subscription : undefined
    },
    getSubscriber: (chatId: string): Subscriber => ({
      chatId,
      generation: chat.summary(chatId).generation,
      tokenId: mcp.tokenId ?? '',
    }),
    assertCanSubscribe,
    allowRenewal: store.removeBlock,
    endSubscription,
    revalidate,

    revalidateAll(): void {
      if (expiryTimers.size > 0) db.transaction(() => expiryTimers.keys().forEach(revalidateAndReschedule))
    },

    /** Creates or refreshes a subscription. Call it inside a transaction. */
    saveSubscription(subscription: Subscription): void {
      const { chatId, record } = subscription
      // Checked again, because the chat may have changed during the challenge.
      assertCanSubscribe(subscription)
      if (findStored(chatId)?.record.id !== record.id) endSubscription(chatId, 'replaced')
      store.save(subscription)
      if (!expiryTimers.has(chatId)) expiryTimers.set(chatId, () => {})
      if (!isPaired(chatId)) pairing.pairCurrentConversation(chatId, { agent: AGENT_NAME })
      chat.refresh(chatId)
      db.afterCommit(() => scheduleExpiry(chatId))
    },
  }
}
