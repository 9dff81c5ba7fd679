// Navigates to a usable page, reusing the open page or loading it at most once.
import { AccountMismatchError, UnsentError } from '../errors.ts'
import { assertNoOwnerDraft } from './draft.ts'
import { scrollToEnd } from './scroll.ts'
import { URL_PATTERNS } from './selectors.ts'
import { fetchAuthSession, type AuthSession } from './auth-session.ts'
import { HTTP_FAULT_STATUSES, classifyPage, readPageState, type PageState, type PageStatus } from './page-state.ts'
import type { HttpFault, Tab } from './tab.ts'
import type { PageSession } from './page-session.ts'

export interface NavigationTarget {
  /** Omitted for a new chat. */
  conversationId?: string
  path: string
  /** The paired account, which the signed-in account must match. */
  account?: string
  isManual: boolean
  /** Low priority: doubles the load interval, so that an urgent wake gets the next page load. */
  isPatient?: boolean
}

export const CHALLENGE_HINT = 'Resolve it in the browser window, then press Retry. Backchannel does not bypass it.'
export const SIGN_IN_HINT = 'Press Sign in under Settings → Browser.'

const isUsable = ({ state }: PageStatus): boolean => ['ready', 'generating', 'approval'].includes(state)

/** Updates the tab and the rate limiter for `state`, and returns the error to throw. */
function handleUnusablePage(
  { rateLimiter, tab }: PageSession,
  { state, detail }: PageStatus,
  fault = tab.fault,
): UnsentError {
  if (state === 'conversation_full') return new UnsentError('conversation_full', detail)
  if (state === 'challenge') {
    // Record it on the tab, because a challenge in a fetch response is not visible in the DOM.
    tab.fault = { kind: 'challenge' }
    return new UnsentError('needs_owner', `${detail} ${CHALLENGE_HINT}`)
  }
  if (state === 'signed_out') {
    // Force a reload: after a sign-in in another tab, this guest page would pass every check.
    tab.isStale = true
    return new UnsentError('sign_in', `${detail} ${SIGN_IN_HINT}`)
  }
  if (state === 'unknown') {
    return new UnsentError('conversation_access', `${detail} For details, use Inspect page under Settings → Browser.`)
  }
  if (state === 'rate_limited') {
    tab.isStale = true
    return rateLimiter.recordRateLimit(fault?.kind === 'throttled' ? fault.retryAfter : undefined)
  }
  rateLimiter.recordUnavailable()
  return new UnsentError('conversation_access', detail)
}

export const handleHttpFault = (pageSession: PageSession, fault: HttpFault): UnsentError =>
  handleUnusablePage(pageSession, HTTP_FAULT_STATUSES[fault.kind], fault)

/** ChatGPT appends the project name to the project id in the URL, and may change it. */
const stripProjectSlug = (path?: string): string | undefined => path?.replace(/(\/g-p-[\da-f]{32})[^/]*/, '$1')

export const isAtTarget = (tab: Tab, { conversationId, path }: NavigationTarget): boolean =>
  conversationId
    ? tab.getConversationId() === conversationId
    : stripProjectSlug(tab.getPath()) === stripProjectSlug(path) && !URL_PATTERNS.notPlainChat.test(tab.page.url())

function getPageStatus(
  pageSession: PageSession,
  target: NavigationTarget,
  pageState: PageState,
  session?: AuthSession,
): PageStatus {
  const fault = pageSession.tab.fault ?? (session?.state === 'unknown' ? session.fault : undefined)
  return classifyPage(pageState, {
    fault,
    isSignedIn: session?.state !== 'signed_out',
    isConversation: !!target.conversationId,
  })
}

/** Reads the current page state. Throws if the page is unusable or is not at `target`. */
export async function readUsablePageState(pageSession: PageSession, target: NavigationTarget): Promise<PageState> {
  pageSession.job.signal.throwIfAborted()
  if (isAtTarget(pageSession.tab, target)) await scrollToEnd(pageSession)
  const pageState = await readPageState(pageSession)
  const pageStatus = getPageStatus(pageSession, target, pageState)
  if (!isUsable(pageStatus)) throw handleUnusablePage(pageSession, pageStatus)
  if (!isAtTarget(pageSession.tab, target))
    throw new UnsentError('failed', 'The tab navigated to another page during the job.')
  return pageState
}

/** The editor and history render after the document loads, and a partly rendered page can appear unavailable. */
async function waitForRender(pageSession: PageSession, target: NavigationTarget, timeoutMs: number): Promise<void> {
  const { tab, timeouts } = pageSession
  let session: AuthSession | undefined
  let unavailableSince: number | undefined
  await pageSession.waitUntil(async () => {
    // Evaluation fails while the page is redirecting.
    const pageState = await readPageState(pageSession).catch(() => undefined)
    const state = pageState ? getPageStatus(pageSession, target, pageState, session).state : 'unknown'
    unavailableSince = state === 'unavailable' ? (unavailableSince ?? Date.now()) : undefined
    if (unavailableSince) return Date.now() - unavailableSince > timeouts.control / 8
    // A signed-out page renders nothing further, so check the session to end the wait early.
    if (state === 'unknown') session ??= await fetchAuthSession(tab, timeouts.control)
    return state !== 'unknown'
  }, timeoutMs)
}

/** Returns the signed-in account, or an error factory: creating the error has side effects, such as a cooldown. */
async function checkPage(pageSession: PageSession, target: NavigationTarget): Promise<string | (() => UnsentError)> {
  const [pageState, session] = await Promise.all([
    readPageState(pageSession),
    fetchAuthSession(pageSession.tab, pageSession.timeouts.control),
  ])
  const pageStatus = getPageStatus(pageSession, target, pageState, session)
  if (session.state === 'signed_in' && target.account && session.account !== target.account) {
    pageSession.tab.isStale = true
    return () => new AccountMismatchError()
  }
  const fault = session.state === 'unknown' ? session.fault : undefined
  if (!isUsable(pageStatus)) return () => handleUnusablePage(pageSession, pageStatus, pageSession.tab.fault ?? fault)
  if (session.state !== 'signed_in')
    return () => new UnsentError('failed', 'ChatGPT did not return the signed-in account.')
  if (isAtTarget(pageSession.tab, target)) return session.account
  const detail = `ChatGPT redirected away from ${target.conversationId ? 'the conversation' : target.path}.`
  return () => handleUnusablePage(pageSession, { state: 'unavailable', detail })
}

/** Fetches the session again and returns its account. Throws if the page is unusable or the account differs. */
export async function verifyAccount(pageSession: PageSession, target: NavigationTarget): Promise<string> {
  const result = await checkPage(pageSession, target)
  if (typeof result === 'string') return result
  throw result()
}

async function loadPage(pageSession: PageSession, target: NavigationTarget): Promise<void> {
  const { job, tab, rateLimiter, timeouts } = pageSession
  if (target.conversationId) rateLimiter.acquirePageLoad(target.isManual, target.isPatient)
  job.enterPhase(target.conversationId ? 'Opening the conversation' : 'Opening a new chat')
  const url = job.settings.launch.origin + target.path
  tab.fault = undefined
  await tab.page.goto(url, { waitUntil: 'domcontentloaded', timeout: timeouts.load }).catch(() => {
    // An error status with an empty body rejects the navigation, but its response still sets `tab.fault`.
    if (tab.fault) throw handleHttpFault(pageSession, tab.fault)
    tab.isStale = true
    throw new UnsentError('conversation_access', `${job.settings.launch.origin} did not load.`)
  })
  job.enterPhase('Waiting for the page')
  await waitForRender(pageSession, target, timeouts.load)
}

/** Returns the signed-in account. Never reloads a page that contains the owner's draft. */
export async function navigateToTarget(pageSession: PageSession, target: NavigationTarget): Promise<string> {
  const { job, tab, rateLimiter, timeouts } = pageSession
  if (isAtTarget(pageSession.tab, target)) {
    job.enterPhase('Checking the page')
    if (!tab.isStale) {
      await waitForRender(pageSession, target, tab.loadedAt + timeouts.load - Date.now())
      const result = await checkPage(pageSession, target)
      if (typeof result === 'string') return result
      const { state } = getPageStatus(pageSession, target, await readPageState(pageSession))
      // A reload cannot fix a full conversation, and must not be used against a rate limit or a challenge.
      if (state === 'conversation_full' || state === 'rate_limited' || (state === 'challenge' && !target.isManual)) {
        throw result()
      }
    }
  }
  await assertNoOwnerDraft(pageSession)
  await loadPage(pageSession, target)
  const account = await verifyAccount(pageSession, target)
  if (target.conversationId) rateLimiter.clearUnavailable()
  return account
}
