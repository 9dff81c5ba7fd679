import { pollUntil } from './jobs.ts'
import { approveToolCall, isOwnPairing } from './page/approval.ts'
import { scrollContainers } from './page/scroll.ts'
import { readPageState } from './page/page-state.ts'
import { createPageSession, type PageSession } from './page/page-session.ts'
import type { CompanionContext } from './context.ts'

/**
 * Approves the card that ChatGPT shows before a conversation's first write tool, which is the pairing verification.
 * The tab is reserved and polled outside the job queue, so other jobs continue.
 */
export async function watchPairingTurn(
  context: CompanionContext,
  pageSession: PageSession,
  account: string,
): Promise<void> {
  const { tab, job, timeouts, store } = pageSession
  const conversationId = tab.getConversationId()!
  const isWatched = (): boolean => tab.reservedFor === 'pairing' && tab.getConversationId() === conversationId
  tab.reservedFor = 'pairing'
  try {
    const result = await pollUntil(async () => {
      if (isWatched()) await pageSession.readPage(scrollContainers)
      const { hasCard, thread, composer } = await readPageState(pageSession)
      if (!isWatched()) return 'noCard'
      if (!isOwnPairing(pageSession, thread)) return false
      return hasCard ? 'card' : thread.isFinished && !composer.isGenerating && 'noCard'
    }, timeouts.pairingCard)
    if (result !== 'card') return
    // The wake has returned, so there is no caller to cancel this job or receive its phases.
    const caller = { ...job, signal: new AbortController().signal, reportPhase: () => {} }
    const target = { conversationId, path: tab.getPath()!, account, isManual: false }
    await context.jobs.run(
      caller,
      async (nextJob) => isWatched() && approveToolCall(createPageSession(nextJob, tab, store), target, true),
    )
  } catch (error) {
    context.recordFailure(error)
  } finally {
    if (isWatched()) tab.reservedFor = undefined
  }
}
