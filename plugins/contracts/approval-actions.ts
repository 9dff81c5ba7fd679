import { Type, type Static } from '../../kernel/index.ts'
import { ApprovalDecision, ApprovalRequest } from './approvals.ts'
import { action } from './owner-actions.ts'

export const MAX_APPROVAL_TEXT_LENGTH = 10_000
const OwnerText = Type.String({ maxLength: MAX_APPROVAL_TEXT_LENGTH })

/** The request of an `id` never changes. */
export const PendingApproval = Type.Object({
  id: Type.String(),
  chatId: Type.String(),
  ...ApprovalRequest.properties,
  createdAt: Type.Integer(),
  /** It timed out under a goal, and the agent was refused for now. A decision is still delivered, as a message. */
  isDeferred: Type.Optional(Type.Boolean()),
})
export type PendingApproval = Static<typeof PendingApproval>

export const approvalActions = {
  'approval.list': action(
    'Lists the pending approvals of one chat or of all chats, oldest first.',
    { chatId: Type.Optional(Type.String()) },
    Type.Object({ approvals: Type.Array(PendingApproval) }),
  ),
  'approval.respond': action(
    'Decides an approval. The first decision wins: repeating it succeeds, and any other is a conflict.',
    {
      id: Type.String({ maxLength: 200 }),
      decision: ApprovalDecision,
      /** A note to the agent. */
      message: Type.Optional(OwnerText),
      /** By question id. Required to allow a request that has questions. */
      answers: Type.Optional(Type.Record(Type.String(), Type.Array(OwnerText, { maxItems: 100 }))),
    },
    Type.Object({}),
  ),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof approvalActions> {}
}

declare module './chat.ts' {
  interface KnownDetails {
    /** The pending approvals, oldest first. Only their ids, because the widget can read a chat's details. */
    approvals?: { ids: string[]; deferredIds?: string[] }
  }
}
