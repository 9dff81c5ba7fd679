import type { Feature } from '../../core/slots/feature.ts'

export default {
  role: 'goal-reports@1',
  items: [{ slot: 'entry', key: 'goal.completed', load: () => import('./CompletionCard.svelte') }],
} satisfies Feature
