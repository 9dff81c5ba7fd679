import type { Feature } from '../../core/slots/feature.ts'
import ContinueButton from './ContinueButton.svelte'
import TerminalMenuItem from './TerminalMenuItem.svelte'
import TerminalStatus from './TerminalStatus.svelte'

export default {
  role: 'workspaces@1',
  items: [
    { slot: 'newChatOptions', component: ContinueButton },
    { slot: 'chatMenu', component: TerminalMenuItem },
    { slot: 'chatStatus', component: TerminalStatus },
  ],
} satisfies Feature
