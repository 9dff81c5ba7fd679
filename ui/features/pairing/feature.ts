import type { Feature } from '../../core/slots/feature.ts'
import HandoffMenuItem from './HandoffMenuItem.svelte'
import JoinNotice from './JoinNotice.svelte'

export default {
  role: 'pairing@2',
  items: [
    { slot: 'aboveComposer', component: JoinNotice },
    { slot: 'chatMenu', component: HandoffMenuItem },
  ],
} satisfies Feature
