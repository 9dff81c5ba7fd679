import type { Feature } from '../../core/slots/feature.ts'

export default {
  role: 'goal-cost-budget@1',
  items: [
    { slot: 'goalBudgets', load: () => import('./CostBudgetField.svelte') },
    { slot: 'goalBar', load: () => import('./CostLine.svelte') },
  ],
} satisfies Feature
