import type { Feature } from '../../core/slots/feature.ts'

export default {
  role: 'goal-fallback@1',
  items: [{ slot: 'goalEditor', load: () => import('./FallbackField.svelte') }],
} satisfies Feature
