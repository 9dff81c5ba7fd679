import type { Feature } from '../../core/slots/feature.ts'

export default {
  role: 'goal-sleep@1',
  items: [{ slot: 'goalBar', load: () => import('./SleepLine.svelte') }],
} satisfies Feature
