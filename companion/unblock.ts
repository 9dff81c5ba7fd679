// Checks for a pending approval in a conversation whose agent became inactive during a request.
import type { WakeOutcome } from '../plugins/contracts/index.ts'
import type { Caller } from './jobs.ts'
import { approveToolCall } from './page/approval.ts'
import { readUsablePageState } from './page/navigation.ts'
import type { CompanionContext } from './context.ts'
import { toUnsentOutcome, UnsentError } from './errors.ts'

/** Long, because each poll may require a page load. */
const RESPONSE_POLL_INTERVAL_MS = 120_000

export const isResponding = ({ composer }: Awaited<ReturnType<typeof readUsablePageState>>): boolean =>
  !!(composer.isGenerating || composer.confirmStop)

export const createStillRespondingError = (): UnsentError =>
  new UnsentError(
    'cooldown',
    'ChatGPT is still responding and was not interrupted. Retry stops the response.',
    RESPONSE_POLL_INTERVAL_MS,
  )

export function unblockConversation(
  context: CompanionContext,
  caller: Caller,
  conversationId: string,
): Promise<WakeOutcome | undefined> {
  const target = { conversationId, path: `/c/${conversationId}`, isManual: false, isPatient: true }
  return context.jobs
    .run(caller, async (job): Promise<WakeOutcome | undefined> => {
      const pairing = context.store.get('pairing', conversationId)
      const { pageSession, account } = await context.openPageSession(job, { ...target, account: pairing?.account })
      const pageState = await readUsablePageState(pageSession, { ...target, account })
      if (!pageState.hasCard && isResponding(pageState)) throw createStillRespondingError()
      if (!pageState.hasCard) return undefined
      await approveToolCall(pageSession, { ...target, account }, false)
      return { kind: 'approved' }
    })
    .catch((error: unknown) => {
      context.recordFailure(error)
      return toUnsentOutcome(error)
    })
}
