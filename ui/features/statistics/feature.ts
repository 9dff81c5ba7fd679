import { ChartColumn } from 'lucide'
import type { Feature } from '../../core/slots/feature.ts'

export default {
  role: 'statistics@1',
  items: [
    {
      slot: 'page',
      key: '/statistics',
      title: 'Statistics',
      icon: ChartColumn,
      load: () => import('./StatisticsScreen.svelte'),
    },
  ],
} satisfies Feature
