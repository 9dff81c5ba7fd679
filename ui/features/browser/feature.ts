import type { Feature } from '../../core/slots/feature.ts'

export default {
  role: 'browser@1',
  items: [{ slot: 'settings', key: 'Browser', load: () => import('./BrowserControls.svelte') }],
} satisfies Feature
