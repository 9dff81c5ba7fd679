import type { Feature } from '../../core/slots/feature.ts'

export default {
  role: 'goal-reviews@1',
  items: [
    { slot: 'goalEditor', load: () => import('./ReviewerField.svelte') },
    { slot: 'goalBar', load: () => import('./ReviewLine.svelte') },
  ],
} satisfies Feature
