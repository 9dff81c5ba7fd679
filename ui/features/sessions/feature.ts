import type { Feature } from '../../core/slots/feature.ts'
import DraftSlot from './DraftSlot.svelte'
import ToolsSlot from './ToolsSlot.svelte'

// The slot components fetch the controls only for a chat that has a live session.
export default {
  role: 'workspaces@1',
  items: [
    { slot: 'draft', component: DraftSlot },
    { slot: 'composerTools', component: ToolsSlot },
  ],
} satisfies Feature
