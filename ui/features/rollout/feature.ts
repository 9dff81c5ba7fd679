import type { Feature } from '../../core/slots/feature.ts'
import ProgressButton from './ProgressButton.svelte'
import ProgressMenuItem from './ProgressMenuItem.svelte'

export default {
  role: 'rollout@2',
  items: [
    { slot: 'chatHeader', component: ProgressButton },
    { slot: 'chatMenu', component: ProgressMenuItem },
  ],
} satisfies Feature
