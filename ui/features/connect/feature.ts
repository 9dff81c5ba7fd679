import type { Feature } from '../../core/slots/feature.ts'

export default {
  role: 'connections@2',
  items: [
    { slot: 'fallbackPage', isUnconditional: true, load: () => import('./ConnectScreen.svelte') },
    { slot: 'settings', key: 'Connections', load: () => import('./Connections.svelte') },
  ],
} satisfies Feature
