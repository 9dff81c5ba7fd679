import type { Feature } from '../../core/slots/feature.ts'
import ViewReporter from './ViewReporter.svelte'

export default {
  role: 'notifications@1',
  items: [
    { slot: 'chatHeader', component: ViewReporter },
    { slot: 'settings', key: 'Notifications', load: () => import('./DeliveryStatus.svelte') },
  ],
} satisfies Feature
