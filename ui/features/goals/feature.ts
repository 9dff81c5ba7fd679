import type { Feature } from '../../core/slots/feature.ts'
import AddGoalButton from './AddGoalButton.svelte'
import GoalBar from './GoalBar.svelte'
import GoalMenuItems from './GoalMenuItems.svelte'

export default {
  role: 'goals@2',
  items: [
    { slot: 'aboveComposer', component: GoalBar },
    { slot: 'composerTools', component: AddGoalButton },
    { slot: 'queueEntry', key: 'goal', load: () => import('./QueuedGoalControls.svelte') },
    { slot: 'chatMenu', component: GoalMenuItems },
  ],
} satisfies Feature
