import type { Feature } from '../../core/slots/feature.ts'
import TimelineLoader from './TimelineLoader.svelte'
import TimelineSlot from './TimelineSlot.svelte'

export default {
  role: 'timeline@1',
  items: [
    { slot: 'sidebar', component: TimelineLoader },
    { slot: 'chatStatus', component: TimelineLoader },
    { slot: 'transcriptStart', component: TimelineSlot },
    { slot: 'afterEntry', component: TimelineSlot },
  ],
} satisfies Feature
