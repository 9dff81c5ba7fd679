import type { InboxContributor } from '../../contracts/index.ts'
import { listApprovalIds, type PendingKey } from './actions.ts'
import { buildAlertContent } from './rules.ts'
import type { ApprovalStore } from './store.ts'

/** Lists each chat's oldest approval, as the chat does. Its card loads the whole request. */
export const createInboxContributor = (
  store: ApprovalStore,
  listPending: (chatId: string) => PendingKey[],
): InboxContributor => ({
  name: 'approvals',
  listItems(chat) {
    const keys = listPending(chat.id)
    const approval = keys[0] && store.findPending(keys[0].id)
    if (!approval) return []
    const { headline: label, text: title } = buildAlertContent(approval)
    const text = approval.command ? `${title}: ${approval.command}` : title
    return [{ key: approval.id, state: 'asking', label, text, kind: 'approval', data: listApprovalIds(keys) }]
  },
})
