import type { Feature } from '../../core/slots/feature.ts'

export default {
  role: 'tunnel@1',
  items: [{ slot: 'settings', key: 'Tunnel', load: () => import('./TunnelPanel.svelte') }],
} satisfies Feature
