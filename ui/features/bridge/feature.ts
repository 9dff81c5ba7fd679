import type { Feature } from '../../core/slots/feature.ts'

export default {
  role: 'bridge@2',
  items: [{ slot: 'settings', key: 'Tools', load: () => import('./ServerList.svelte') }],
} satisfies Feature
