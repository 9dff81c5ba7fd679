// Runs one wake, from tab selection to outcome.
import type { WakeRequest, WakeOutcome } from '../plugins/contracts/index.ts'
import { pollUntil, type Caller, type Job } from './jobs.ts'
import { approveToolCall, getPairingReference } from './page/approval.ts'
import { readUsablePageState, verifyAccount, type NavigationTarget } from './page/navigation.ts'
import { assertNoOwnerDraft, ensureEmptyEditor, clearOwnDraft, insertPrompt, isSameText } from './page/draft.ts'
import { insertMention } from './page/mention.ts'
import { applyChoice, ensureChatMode } from './page/models.ts'
import { readComposer } from './page/readers/composer.ts'
import { clickSend, createUncertainOutcome, type PageStateReader } from './page/send.ts'
import { stopResponse } from './page/stop.ts'
import { readPageState } from './page/page-state.ts'
import type { PageSession } from './page/page-session.ts'
import { watchPairingTurn } from './pairing.ts'
import type { CompanionContext } from './context.ts'
import { toUnsentOutcome, UnsentError, summarizeError } from './errors.ts'
import { isResponding, createStillRespondingError } from './unblock.ts'

type VerifiedTarget = NavigationTarget & { account: string }

const RESPONSE_RETRY_DELAY_MS = 30_000
/** Placeholder store key for a conversation that has no id yet. */
const NEW_CONVERSATION_KEY = 'new'

/** Stops a running response or approves a pending card. Called between steps, because either can appear at any time. */
async function resolveBlockers(
  pageSession: PageSession,
  target: VerifiedTarget,
  wakeRequest: WakeRequest,
): Promise<'approved' | undefined> {
  let pageState = await readUsablePageState(pageSession, target)
  if (!pageState.hasCard && isResponding(pageState)) {
    if (wakeRequest.isPatient) throw createStillRespondingError()
    // Before pairing is verified, the response may not belong to this chat's agent.
    if (wakeRequest.isPairing && !wakeRequest.isManual) {
      throw new UnsentError(
        'cooldown',
        'Waiting for the response in that conversation to end. Retry stops it.',
        RESPONSE_RETRY_DELAY_MS,
      )
    }
    // A draft means that the owner is using this conversation and may have started the response.
    await assertNoOwnerDraft(pageSession)
    await stopResponse(pageSession)
    pageState = await readUsablePageState(pageSession, target)
  }
  if (!pageState.hasCard) return undefined
  await clearOwnDraft(pageSession)
  await approveToolCall(pageSession, target, wakeRequest.isPairing)
  return 'approved'
}

/** The reader yields `undefined` on any other conversation. A new one is identified by the reference in `prompt`. */
function createPageStateReader(
  pageSession: PageSession,
  { conversationId }: VerifiedTarget,
  prompt: string,
): PageStateReader {
  const reference = getPairingReference(prompt)
  return async () => {
    const id = pageSession.tab.getConversationId()
    const pageState = await readPageState(pageSession).catch(() => undefined)
    if (!pageState || id !== pageSession.tab.getConversationId()) return undefined
    if (conversationId || !id) return id === conversationId ? pageState : undefined
    const { turnIds, hasPrompt, promptTokens } = pageState.thread
    const hasOwnReference = ['', ...promptTokens].some((token) => getPairingReference(token) === reference)
    return turnIds.length > 0 && (hasOwnReference || !hasPrompt) ? pageState : undefined
  }
}

/** Waits for a new conversation's permanent URL, because its initial URL is provisional. */
async function addConversationAddress(
  { job, tab, timeouts }: PageSession,
  outcome: WakeOutcome,
  readConversationState: PageStateReader,
): Promise<WakeOutcome> {
  if (outcome.kind !== 'accepted' && outcome.kind !== 'uncertain') return outcome
  async function readPermanentId(): Promise<string | undefined> {
    const id = tab.getConversationId()
    return id && (await readConversationState()) && id
  }
  let id = await readPermanentId()
  if (outcome.kind === 'accepted' && !id) {
    job.enterPhase("Waiting for the conversation's address", timeouts.acceptance + timeouts.control)
    await pollUntil(
      async () => (id = await readPermanentId()) || job.hasCancelled() || tab.page.isClosed(),
      timeouts.acceptance,
    )
  }
  if (id) return { ...outcome, address: `${job.settings.launch.origin}/c/${id}` }
  return outcome.kind === 'accepted'
    ? createUncertainOutcome('The address of the new conversation could not be read.')
    : outcome
}

async function deliverPrompt(
  context: CompanionContext,
  pageSession: PageSession,
  target: VerifiedTarget,
  wakeRequest: WakeRequest,
): Promise<WakeOutcome> {
  const { job, store, readPage, findElement, waitUntil } = pageSession
  const tryApprove = () => resolveBlockers(pageSession, target, wakeRequest)
  // Leftover text in the editor hides the Stop button.
  await clearOwnDraft(pageSession)
  if (await tryApprove()) return { kind: 'approved' }
  await ensureEmptyEditor(pageSession)

  await ensureChatMode(pageSession)
  const fallbackNotice = await applyChoice(pageSession, wakeRequest, target.account).catch(async (error: unknown) => {
    // If a dialog covers the picker, throw the error for that dialog instead.
    await readUsablePageState(pageSession, target)
    throw error
  })
  await ensureChatMode(pageSession)
  if (await tryApprove()) return { kind: 'approved' }
  await ensureEmptyEditor(pageSession)
  const connector = await insertMention(pageSession, target.account)
  const missingMentionNotice = `ChatGPT did not offer "${job.settings.connectorName}", so a message was sent without the @ mention.`

  job.enterPhase('Typing the message')
  if (await tryApprove()) return { kind: 'approved' }
  store.set('wake', wakeRequest.id, toUnsentOutcome(new UnsentError('failed', 'The browser exited before Send.')))
  const prompt = await job.requestPrompt()
  await insertPrompt(pageSession, prompt)
  await waitUntil(async () => (await readPage(readComposer)).send)
  await verifyAccount(pageSession, target)
  if (await tryApprove()) return { kind: 'approved' }

  const button = await findElement(readComposer, ({ send }) => send)
  if (!button) throw new UnsentError('editor', 'No enabled Send button was found (selector "send").')
  await button.click({ trial: true })
  const stateBeforeSend = await readUsablePageState(pageSession, target)
  if (stateBeforeSend.hasCard && (await tryApprove())) return { kind: 'approved' }
  const { text, pills } = stateBeforeSend.composer
  if (!isSameText(text, prompt) || pills.map(({ appId }) => appId).join() !== (connector?.appId ?? '')) {
    await assertNoOwnerDraft(pageSession)
    throw new UnsentError('editor', 'The editor content changed before Send.')
  }
  job.signal.throwIfAborted()

  store.set('wake', wakeRequest.id, createUncertainOutcome('The browser exited while Send was being clicked.'))
  const pairing = { account: target.account, reference: getPairingReference(prompt) }
  if (wakeRequest.isPairing) store.set('pairing', wakeRequest.conversationId ?? NEW_CONVERSATION_KEY, pairing)
  context.updateState({
    notice: [fallbackNotice, !connector && missingMentionNotice].filter(Boolean).join(' ') || undefined,
  })
  const readConversationState = createPageStateReader(pageSession, target, prompt)
  const outcome = await clickSend(pageSession, button, stateBeforeSend, readConversationState)
  return target.conversationId ? outcome : addConversationAddress(pageSession, outcome, readConversationState)
}

async function attemptWake(context: CompanionContext, job: Job, wakeRequest: WakeRequest): Promise<WakeOutcome> {
  const { store } = context
  const { conversationId, isManual, isPairing, isPatient } = wakeRequest
  const target: NavigationTarget = conversationId
    ? { conversationId, path: `/c/${conversationId}`, isManual, isPatient }
    : { path: job.settings.newChatPath, isManual }
  const storedPairing = conversationId && !isPairing ? store.get('pairing', conversationId) : undefined
  const { pageSession, account } = await context.openPageSession(job, { ...target, account: storedPairing?.account })
  try {
    const outcome = await deliverPrompt(context, pageSession, { ...target, account }, wakeRequest)
    if (storedPairing || (outcome.kind !== 'accepted' && outcome.kind !== 'uncertain')) return outcome
    const id = conversationId ?? outcome.address?.split('/').at(-1)
    if (id) {
      const sentPairing = isPairing ? store.get('pairing', conversationId ?? NEW_CONVERSATION_KEY) : undefined
      store.set('pairing', id, sentPairing ?? { account })
      if (isPairing && pageSession.tab.getConversationId() === id) void watchPairingTurn(context, pageSession, account)
    }
    return outcome
  } catch (error) {
    if (error instanceof UnsentError) throw error
    pageSession.tab.isStale = true
    throw new UnsentError('failed', `The page could not be used and will be reloaded: ${summarizeError(error)}`)
  } finally {
    await clearOwnDraft(pageSession).catch(() => {})
  }
}

export async function runWake(
  context: CompanionContext,
  caller: Caller,
  wakeRequest: WakeRequest,
): Promise<WakeOutcome> {
  const { store, jobs } = context
  // A wake id can be reused after the service's database is restored from a backup.
  store.delete('wake', wakeRequest.id)
  return jobs
    .run(caller, async (job) => {
      const outcome = await attemptWake(context, job, wakeRequest)
      if (outcome.kind === 'unsent') context.recordFailure(new UnsentError(outcome.reason, outcome.message))
      store.set('wake', wakeRequest.id, outcome)
      return outcome
    })
    .catch((error: unknown) => {
      context.recordFailure(error)
      const storedOutcome = store.get('wake', wakeRequest.id)
      return storedOutcome && storedOutcome.kind !== 'unsent' ? storedOutcome : toUnsentOutcome(error)
    })
    .finally(store.pruneWakes)
}
