import type { Feature } from '../../core/slots/feature.ts'
import SubscriptionLoader from './SubscriptionLoader.svelte'
import SubscriptionMenuItem from './SubscriptionMenuItem.svelte'

export default {
  role: 'event-subscriptions@1',
  items: [
    { slot: 'aboveComposer', component: SubscriptionLoader },
    { slot: 'chatMenu', component: SubscriptionMenuItem },
  ],
} satisfies Feature
