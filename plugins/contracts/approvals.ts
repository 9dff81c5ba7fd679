import { service, Type, type Static } from '../../kernel/index.ts'

export const ApprovalDecision = Type.Enum(['allow', 'allow_for_chat', 'deny'])
export type ApprovalDecision = Static<typeof ApprovalDecision>

export const AgentQuestion = Type.Object({
  id: Type.String(),
  text: Type.String(),
  /** The owner may also type an answer. */
  options: Type.Array(Type.Object({ label: Type.String(), description: Type.Optional(Type.String()) })),
  allowsMultiple: Type.Optional(Type.Boolean()),
})
export type AgentQuestion = Static<typeof AgentQuestion>

/** Something that an agent asks the owner to permit or answer. Each field is shown whole. */
export const ApprovalRequest = Type.Object({
  /** Such as "Run a command". */
  title: Type.String(),
  command: Type.Optional(Type.String()),
  /** The working directory of `command`. */
  directory: Type.Optional(Type.String()),
  /** A unified diff. */
  diff: Type.Optional(Type.String()),
  /** Plain text: the agent's reason, or a tool's arguments. */
  details: Type.Optional(Type.String()),
  /** Markdown. */
  plan: Type.Optional(Type.String()),
  questions: Type.Optional(Type.Array(AgentQuestion)),
  /** The decisions that the agent's protocol offers for this request. */
  decisions: Type.Array(ApprovalDecision),
  /** What `allow_for_chat` permits besides this request, such as "npm test:*". */
  chatScope: Type.Optional(Type.String()),
})
export type ApprovalRequest = Static<typeof ApprovalRequest>

export interface ApprovalResponse {
  decision: ApprovalDecision
  /** The owner's note to the agent. */
  message?: string
  /** By question id. */
  answers?: Record<string, string[]>
}

export interface Approvals {
  /**
   * Stores `request`, and resolves with the owner's decision after its commit. Resolves with `undefined` if it expires
   * first: when `signal` aborts, the chat is stopped or deleted, or the service stops. Under an active goal, resolves
   * with a denial after a timeout; if the owner allows the request later, one identical request resolves at once.
   */
  requestApproval(chatId: string, request: ApprovalRequest, signal: AbortSignal): Promise<ApprovalResponse | undefined>
}

export const Approvals = service<Approvals>('approvals@1')
