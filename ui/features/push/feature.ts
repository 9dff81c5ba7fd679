import type { Feature } from '../../core/slots/feature.ts'

export default {
  role: 'push@1',
  items: [{ slot: 'settings', key: 'Notifications', load: () => import('./PushSettings.svelte') }],
} satisfies Feature
