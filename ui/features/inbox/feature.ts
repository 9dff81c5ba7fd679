import type { Feature } from '../../core/slots/feature.ts'
import InboxLinkLoader from './InboxLinkLoader.svelte'

export default {
  role: 'inbox@1',
  items: [
    { slot: 'page', key: '/inbox', isHome: true, load: () => import('./InboxScreen.svelte') },
    { slot: 'sidebar', component: InboxLinkLoader },
  ],
} satisfies Feature
