// The owner signs in manually in a browser without automation. The automated browser then only checks the session.
import type { Job } from './jobs.ts'
import { hasOwnerDraft } from './page/draft.ts'
import { fetchAuthSession } from './page/auth-session.ts'
import { createPageSession } from './page/page-session.ts'
import type { CompanionContext } from './context.ts'
import { UnsentError } from './errors.ts'

/** Opens the site, and reads the session at each page load until it is signed in. */
async function checkSession(context: CompanionContext, job: Job): Promise<void> {
  const { tab, timeouts } = await context.acquireTab(job, (candidate) => candidate.reservedFor === 'login')
  async function readSession(): Promise<void> {
    const session = await fetchAuthSession(tab, timeouts.control)
    if (session.state === 'signed_out') context.updateState({ session: 'signed_out' })
    if (session.state !== 'signed_in') return
    tab.page.off('load', onLoad)
    if (tab.reservedFor === 'login') tab.reservedFor = undefined
    context.recordAccount(session.account)
  }
  const onLoad = (): void => void readSession()

  await tab.page.bringToFront()
  if (tab.reservedFor !== 'login') tab.page.on('load', onLoad)
  tab.reservedFor = 'login'
  job.enterPhase('Opening ChatGPT')
  await tab.page.goto(job.settings.launch.origin, { waitUntil: 'domcontentloaded', timeout: timeouts.load })
  await readSession()
}

/** Replaces the automated browser with the sign-in window. With `headless` there is no window, so it only checks. */
export async function startLogin(context: CompanionContext, job: Job): Promise<void> {
  const { window, store, jobs } = context
  if (job.settings.launch.headless) return checkSession(context, job)
  for (const tab of window.listTabs()) {
    if (!(await hasOwnerDraft(createPageSession(job, tab, store)).catch(() => false))) continue
    throw new UnsentError(
      'failed',
      'Signing in closes the browser window, which has your draft. Send or delete it first.',
    )
  }
  job.enterPhase('Opening the sign-in window')
  job.onStall(window.close)
  await window.openSignIn(job.settings.launch, () => {
    // The `login` call has returned by now, so there is no caller to cancel this or to report to.
    const caller = { ...job, signal: new AbortController().signal, reportPhase: () => {} }
    jobs.run(caller, (nextJob) => checkSession(context, nextJob)).catch(context.recordFailure)
  })
  context.updateState({ session: 'unknown', problem: undefined })
}

/** Starts the automated browser. An open sign-in window is closed first, and the session then checked. */
export async function openBrowser(context: CompanionContext, job: Job): Promise<void> {
  if (await context.window.closeSignIn()) await checkSession(context, job)
  else await context.window.ensureContext(job.settings.launch)
}
