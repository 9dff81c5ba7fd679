import type { Feature } from '../../core/slots/feature.ts'

export default {
  role: 'devices@1',
  items: [{ slot: 'settings', key: 'Devices', title: 'Devices', load: () => import('./DevicesPage.svelte') }],
} satisfies Feature
