// Passes an agent's approval requests to the owner.
import type { AgentEvent, ApprovalResponse } from '../../../contracts/index.ts'
import { restartTimer } from './lifetime.ts'
import type { LiveSession, Needs } from './state.ts'

const UNAVAILABLE_RESPONSE: ApprovalResponse = {
  decision: 'deny',
  message: 'The owner could not be asked for approval, so this was refused.',
}

/** Answers the request with the owner's decision, and denies it if there can be none. Never rejects. */
export async function relayApproval(
  dependencies: Needs<'ctx' | 'db' | 'clock' | 'chat' | 'approvals' | 'store'>,
  live: LiveSession,
  { requestId, itemId, request, grants = [] }: Extract<AgentEvent, { type: 'approval' }>,
): Promise<void> {
  const { ctx, db, approvals, store } = dependencies
  const { chatId, turn, openApprovals } = live
  if (openApprovals.has(requestId)) return
  const controller = new AbortController()
  openApprovals.set(requestId, controller)
  restartTimer(dependencies, live)
  let response: ApprovalResponse | undefined
  try {
    if (!turn?.interruption && !live.closing)
      response = await approvals?.requestApproval(chatId, request, controller.signal)
  } catch (err) {
    ctx.log.error({ err, chatId }, 'an approval request was not stored')
  }
  if (controller.signal.aborted) return
  openApprovals.delete(requestId)
  restartTimer(dependencies, live)
  response ??= UNAVAILABLE_RESPONSE
  if (turn && response.decision === 'deny') {
    turn.hasOwnerDenial ||= response !== UNAVAILABLE_RESPONSE
    if (!request.questions && !request.plan) turn.actions.set(itemId ?? requestId, true)
  }
  try {
    live.session.respond(requestId, response)
  } catch (err) {
    ctx.log.error({ err, chatId }, "an approval's decision was not sent")
  }
  if (response.decision !== 'allow_for_chat' || grants.length === 0) return
  await db
    .writeWithRetry(() => store.get(chatId) && store.addGrants(chatId, live.scope, grants))
    .catch((err: unknown) => ctx.log.error({ err, chatId }, "an approval's grants were not saved"))
}
