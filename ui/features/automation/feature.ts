import type { Feature } from '../../core/slots/feature.ts'
import { showNewChatDialog } from './dialogs.ts'
import PairingMenuItems from './PairingMenuItems.svelte'
import WakeBar from './WakeBar.svelte'

export default {
  role: 'automation@2',
  items: [
    { slot: 'aboveComposer', component: WakeBar },
    { slot: 'chatMenu', component: PairingMenuItems },
    { slot: 'chatSettings', load: () => import('./PairingSummary.svelte') },
    { slot: 'newChatDialog', showDialog: showNewChatDialog },
  ],
} satisfies Feature
