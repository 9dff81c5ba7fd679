import { COMPANION_PROTOCOL, type CompanionState } from '../plugins/contracts/companion.ts'
import { createRateLimiter } from './rate-limiter.ts'
import { createJobQueue, type Job } from './jobs.ts'
import type { CompanionStore } from './store.ts'
import { navigateToTarget, CHALLENGE_HINT, isAtTarget, type NavigationTarget } from './page/navigation.ts'
import { hasOwnerDraft } from './page/draft.ts'
import { readErrorState } from './page/readers/error-state.ts'
import type { Tab } from './page/tab.ts'
import { createPageSession, type PageSession } from './page/page-session.ts'
import { AccountMismatchError, UnsentError } from './errors.ts'
import type { Window } from './window.ts'

type StateUpdate = Partial<Pick<CompanionState, 'session' | 'problem' | 'notice'>>

export const buildModelsKey = (account: string): string => `${account} ${COMPANION_PROTOCOL}`

interface ContextOptions {
  store: CompanionStore
  window: Window
  version: string
  onChange(): void
}

/** Creates the state and operations shared by all call handlers. */
export function createCompanionContext({ store, window, version, onChange }: ContextOptions) {
  const reportedState: StateUpdate = {}

  function updateState(update: StateUpdate): void {
    Object.assign(reportedState, update)
    onChange()
  }

  function recordAccount(account: string): void {
    if (store.get('lastSeen', 'account') !== account) store.set('lastSeen', 'account', account)
    updateState({ session: 'signed_in', problem: undefined })
  }

  async function acquireTab(job: Job, isMatch: (tab: Tab) => boolean): Promise<PageSession> {
    if (!window.getLaunchSettings()) job.enterPhase('Starting the browser')
    job.onStall(window.close)
    job.signal.throwIfAborted()
    const isFree = async (tab: Tab): Promise<boolean> =>
      !tab.reservedFor &&
      !(await hasOwnerDraft(createPageSession(job, tab, store)).catch(() => {
        job.signal.throwIfAborted()
        return false
      }))
    return createPageSession(job, await window.selectTab(job.settings.launch, isMatch, isFree), store)
  }

  /** Throws if any tab shows a challenge, so that loading another page never bypasses it. */
  async function assertNoChallenge(job: Job): Promise<void> {
    for (const tab of window.listTabs()) {
      job.signal.throwIfAborted()
      const errorState = await createPageSession(job, tab, store)
        .readPage(readErrorState)
        .catch(() => undefined)
      if (tab.fault?.kind !== 'challenge' && !errorState?.isChallenge && !errorState?.isAccountBlocked) continue
      throw new UnsentError('needs_owner', `ChatGPT requires manual verification. ${CHALLENGE_HINT}`)
    }
  }

  /** Navigates a tab to `target` and verifies that the page is usable and signed in. */
  async function openPageSession(
    job: Job,
    target: NavigationTarget,
  ): Promise<{ pageSession: PageSession; account: string }> {
    createRateLimiter(store, job.settings.pausesMs).assertNotRateLimited()
    if (!target.isManual) await assertNoChallenge(job)
    const pageSession = await acquireTab(job, (tab) => isAtTarget(tab, target))
    pageSession.tab.reservedFor = undefined
    const account = await navigateToTarget(pageSession, target)
    recordAccount(account)
    return { pageSession, account }
  }

  return {
    store,
    window,
    jobs: createJobQueue(),
    updateState,
    recordAccount,
    acquireTab,
    openPageSession,
    recordFailure(error: unknown): void {
      if (!(error instanceof UnsentError) || !['sign_in', 'needs_owner'].includes(error.reason)) return onChange()
      const session = error instanceof AccountMismatchError ? 'signed_in' : 'signed_out'
      updateState({ problem: error.message, ...(error.reason === 'sign_in' && { session }) })
    },
    getState(): CompanionState {
      const rateLimitedUntil = store.get('pause', 'rateLimit') ?? 0
      return {
        protocol: COMPANION_PROTOCOL,
        version,
        pid: process.pid,
        launch: window.getLaunchSettings(),
        session: 'unknown',
        isSigningIn: window.isSigningIn() || undefined,
        ...reportedState,
        rateLimitedUntil: rateLimitedUntil > Date.now() ? rateLimitedUntil : undefined,
        models: store.get('models', buildModelsKey(store.get('lastSeen', 'account') ?? '')) ?? [],
      }
    },
  }
}
export type CompanionContext = ReturnType<typeof createCompanionContext>
