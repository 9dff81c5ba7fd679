import type { AgentOffer, Driver } from '../../../contracts/index.ts'
import { NO_SUBSCRIPTION_OUTCOME, toCancelledOutcome, toWakeOutcome } from './outcomes.ts'
import { buildEventPrompt } from './prompts.ts'
import { AGENT_NAME, type Subscriptions } from './subscriptions.ts'
import type { Webhooks } from './webhooks.ts'

const OFFER: AgentOffer = { name: AGENT_NAME, title: 'ChatGPT Work' }

export function createDriver(subscriptions: Subscriptions, loadWebhooks: () => Promise<Webhooks>): Driver {
  return {
    name: 'events',
    isConcurrent: true,
    // The owner can neither start nor pair this agent, so it is listed only while a chat uses it.
    agents: () => (subscriptions.hasAny() ? [OFFER] : []),

    async wake(wake) {
      const webhooks = await loadWebhooks()
      const subscription = subscriptions.findValid(wake.chatId)
      if (!subscription) return NO_SUBSCRIPTION_OUTCOME
      const { url, arguments: eventArguments } = subscription.record
      const prompt = buildEventPrompt(wake.commitNotification(), eventArguments.handle)
      const result = await webhooks.sendEvent(subscription, prompt, wake.signal)
      if (!result) return NO_SUBSCRIPTION_OUTCOME
      return wake.signal.aborted && 'error' in result.outcome
        ? toCancelledOutcome(result)
        : toWakeOutcome(result, new URL(url).host)
    },
  }
}
