import type { Feature } from '../../core/slots/feature.ts'
import ApprovalLoader from './ApprovalLoader.svelte'

export default {
  role: 'approvals@1',
  items: [
    { slot: 'aboveComposer', component: ApprovalLoader },
    { slot: 'inboxItem', key: 'approval', load: () => import('./InboxApproval.svelte') },
  ],
} satisfies Feature
