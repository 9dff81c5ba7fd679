import type { Feature } from '../../core/slots/feature.ts'
import UsageLoader from './UsageLoader.svelte'

export default {
  role: 'usage@1',
  items: [
    { slot: 'chatHeader', component: UsageLoader },
    { slot: 'statistics', load: () => import('./UsageStatistics.svelte') },
  ],
} satisfies Feature
