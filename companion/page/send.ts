// Clicks Send and determines the outcome. After the click, nothing throws and the message is never resent.
import { setTimeout as sleep } from 'node:timers/promises'
import type { ElementHandle, Request, Response } from 'playwright-core'
import type { WakeOutcome } from '../../plugins/contracts/index.ts'
import { pollUntil } from '../jobs.ts'
import { toUnsentOutcome, UnsentError } from '../errors.ts'
import { handleHttpFault, SIGN_IN_HINT } from './navigation.ts'
import { URL_PATTERNS } from './selectors.ts'
import type { PageState } from './page-state.ts'
import { getHttpFault } from './tab.ts'
import type { PageSession } from './page-session.ts'

interface SendRequestState {
  isRequested: boolean
  hasFailed: boolean
  response?: Response
  /** A 200 response can still contain an `input_too_large` error. */
  isTooLarge: boolean
}

export const createUncertainOutcome = (cause: string): WakeOutcome => ({
  kind: 'uncertain',
  message: `${cause} It is not sent again.`,
})

const isSendRequest = (request: Request): boolean =>
  request.method() === 'POST' && URL_PATTERNS.send.test(new URL(request.url()).pathname)

function watchSendRequest({ tab: { page } }: PageSession): { requestState: SendRequestState; stopWatching(): void } {
  const requestState: SendRequestState = { isRequested: false, hasFailed: false, isTooLarge: false }
  function onRequest(request: Request): void {
    requestState.isRequested ||= isSendRequest(request)
  }
  function onFailure(request: Request): void {
    requestState.hasFailed ||= isSendRequest(request)
  }
  function onResponse(response: Response): void {
    // The page may retry the request. A successful response is final.
    if (!isSendRequest(response.request()) || requestState.response?.ok()) return
    requestState.response = response
    response.text().then(
      (body) => (requestState.isTooLarge = /[^\\]"error_code":\s*"input_too_large"/.test(body)),
      () => {},
    )
  }
  page.on('request', onRequest).on('requestfailed', onFailure).on('response', onResponse)
  const stopWatching = (): void =>
    void page.off('request', onRequest).off('requestfailed', onFailure).off('response', onResponse)
  return { requestState, stopWatching }
}

const hasNewTurn = (stateBeforeSend: PageState, stateAfterSend?: PageState): boolean =>
  !!stateAfterSend?.thread.turnIds.some((id) => !stateBeforeSend.thread.turnIds.includes(id))

/** Only an explicit rejection by ChatGPT proves that the message was not accepted. */
function detectRejection(
  pageSession: PageSession,
  { response, isTooLarge }: SendRequestState,
  stateBeforeSend: PageState,
  stateAfterSend?: PageState,
): UnsentError | undefined {
  const fault = response && getHttpFault(response)
  if (fault) return handleHttpFault(pageSession, fault)
  if (response?.status() === 401)
    return new UnsentError('sign_in', `ChatGPT rejected the message because the session is signed out. ${SIGN_IN_HINT}`)
  if (response?.status() === 413 || isTooLarge)
    return new UnsentError('needs_owner', 'ChatGPT rejected the message as too long.')
  const isAnswered = hasNewTurn(stateBeforeSend, stateAfterSend) && stateAfterSend?.thread.hasAnswer
  if (stateAfterSend?.errorState.isFull && !isAnswered)
    return new UnsentError('conversation_full', 'The conversation is full.')
  return undefined
}

function determineOutcome(
  pageSession: PageSession,
  requestState: SendRequestState,
  stateBeforeSend: PageState,
  stateAfterSend?: PageState,
): WakeOutcome {
  const { response, hasFailed, isRequested } = requestState
  const rejection = detectRejection(pageSession, requestState, stateBeforeSend, stateAfterSend)
  if (rejection) return toUnsentOutcome(rejection)
  if (
    stateAfterSend?.errorState.hasResponseError &&
    !stateAfterSend.errorState.hasDeliveryTimeout &&
    hasNewTurn(stateBeforeSend, stateAfterSend)
  ) {
    return createUncertainOutcome('ChatGPT showed an error instead of a response.')
  }
  if (response)
    return response.ok()
      ? { kind: 'accepted' }
      : createUncertainOutcome(`ChatGPT responded to Send with HTTP ${response.status()}.`)
  if (hasFailed) return createUncertainOutcome('The send request failed.')
  // The page renders the turn optimistically, so it is evidence only with an answer or if no request was detected.
  const hasTurnEvidence =
    hasNewTurn(stateBeforeSend, stateAfterSend) && (!isRequested || stateAfterSend?.thread.hasAnswer)
  return hasTurnEvidence
    ? { kind: 'accepted' }
    : createUncertainOutcome('Send was clicked, but ChatGPT did not acknowledge the message.')
}

/** Resolves to `undefined` if the owner has opened another conversation, whose state is irrelevant to this message. */
export type PageStateReader = () => Promise<PageState | undefined>

/** Always waits for `timeouts.hold`, even after cancellation, because navigating away can abort the request. */
export async function clickSend(
  pageSession: PageSession,
  button: ElementHandle,
  stateBeforeSend: PageState,
  readConversationState: PageStateReader,
): Promise<WakeOutcome> {
  const { job, tab, timeouts } = pageSession
  const { requestState, stopWatching } = watchSendRequest(pageSession)
  job.enterPhase('Sending', timeouts.control + timeouts.acceptance + timeouts.hold)
  await button.click().catch(() => {})
  const holdElapsed = sleep(timeouts.hold)
  const isInterrupted = (): boolean => job.hasCancelled() || tab.page.isClosed()
  const deadline = Date.now() + timeouts.acceptance
  const isAnswered = (): boolean => isInterrupted() || !!requestState.response || requestState.hasFailed
  await pollUntil(
    async () =>
      isAnswered() || (!requestState.isRequested && hasNewTurn(stateBeforeSend, await readConversationState())),
    timeouts.acceptance,
  )
  job.enterPhase('Waiting for the send to complete', timeouts.acceptance + timeouts.hold + timeouts.control)
  await holdElapsed
  // The request can start after the optimistic turn is rendered.
  await pollUntil(() => isAnswered() || !requestState.isRequested, deadline - Date.now())
  const outcome = determineOutcome(pageSession, requestState, stateBeforeSend, await readConversationState())
  stopWatching()
  // The page may show an optimistic turn that the server never stored.
  tab.isStale ||= outcome.kind !== 'accepted'
  return outcome
}
