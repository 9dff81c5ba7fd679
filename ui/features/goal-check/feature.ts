import type { Feature } from '../../core/slots/feature.ts'

export default {
  role: 'goal-checks@1',
  items: [
    { slot: 'goalEditor', load: () => import('./CheckField.svelte') },
    { slot: 'goalBar', load: () => import('./CheckLine.svelte') },
  ],
} satisfies Feature
