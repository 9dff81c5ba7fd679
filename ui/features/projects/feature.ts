import type { Feature } from '../../core/slots/feature.ts'

export default {
  role: 'projects@2',
  items: [{ slot: 'settings', key: 'Projects', load: () => import('./ProjectList.svelte') }],
} satisfies Feature
