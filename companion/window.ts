// Manages Chromium on the companion's profile. It is launched on demand, so a closed window reopens for the next job.
import { join } from 'node:path'
import type { BrowserContext } from 'playwright-core'
import type { LaunchSettings } from '../plugins/contracts/index.ts'
import { createRequestBlocker } from './request-blocking.ts'
import { createTab, type Tab } from './page/tab.ts'
import { launchPlainBrowser, type PlainBrowser } from './plain-browser.ts'
import { UnsentError, summarizeError } from './errors.ts'

/** How long a wake waits for the sign-in window to close before the owner is alerted. */
const SIGN_IN_GRACE_MS = 600_000
const SIGN_IN_POLL_MS = 15_000

export const loadChromium = async () => (await import('playwright-core')).chromium

function createLaunchError(error: unknown, directory: string, { executable }: LaunchSettings): UnsentError {
  console.error(error)
  let cause = summarizeError(error)
  if (/X ?server|\$DISPLAY/i.test(String(error))) cause = 'there is no display for its window'
  if (/ProcessSingleton|existing browser session/i.test(String(error)))
    cause = 'close the window that is using its profile'
  return new UnsentError('failed', `${executable} did not start: ${cause}. See ${join(directory, 'companion.log')}.`)
}

async function launchContext(directory: string, launch: LaunchSettings): Promise<BrowserContext> {
  const isBlocked = createRequestBlocker(launch)
  const chromium = await loadChromium()
  const context = await chromium
    .launchPersistentContext(join(directory, 'profile'), {
      executablePath: launch.executable,
      headless: launch.headless,
      args: launch.args,
      // Chromium's sandbox does not work as root.
      chromiumSandbox: process.getuid?.() !== 0,
      viewport: launch.headless ? undefined : null,
      acceptDownloads: false,
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    })
    .catch((error: unknown) => {
      throw createLaunchError(error, directory, launch)
    })
  if (launch.blockList.length > 0) await context.route(isBlocked, (route) => route.abort('blockedbyclient'))
  return context
}

export function createWindow(directory: string, onChange: () => void) {
  let runningBrowser: { context: BrowserContext; launch: LaunchSettings } | undefined
  /** Tabs created by the companion, most recently used first. Excludes tabs that the owner opens. */
  let tabs: Tab[] = []

  function listLiveTabs(): Tab[] {
    tabs = tabs.filter(({ page }) => !page.isClosed())
    return tabs.filter((tab) => !tab.hasCrashed)
  }

  /** Mutually exclusive with `running`, because only one Chromium process can use the profile. */
  let signInBrowser: PlainBrowser | undefined

  function assertNotSigningIn(): void {
    if (!signInBrowser) return
    const message = 'The sign-in window is open. Close it, or press Finish sign-in in Settings → Browser.'
    if (Date.now() - signInBrowser.startedAt > SIGN_IN_GRACE_MS) throw new UnsentError('needs_owner', message)
    throw new UnsentError('cooldown', message, SIGN_IN_POLL_MS)
  }

  /** Calls `onClosedByOwner` when the window exits other than through `closeSignIn`. */
  async function openSignIn(launch: LaunchSettings, onClosedByOwner: () => void): Promise<void> {
    if (signInBrowser) return
    await runningBrowser?.context.close()
    const browser = await launchPlainBrowser(join(directory, 'profile'), launch).catch((error: unknown) => {
      throw createLaunchError(error, directory, launch)
    })
    signInBrowser = browser
    void browser.exited.then(() => {
      if (signInBrowser !== browser) return
      signInBrowser = undefined
      onChange()
      onClosedByOwner()
    })
  }

  /** Returns whether the sign-in window was open. */
  async function closeSignIn(): Promise<boolean> {
    const browser = signInBrowser
    if (!browser) return false
    signInBrowser = undefined
    await browser.close()
    onChange()
    return true
  }

  async function ensureContext(launch: LaunchSettings): Promise<BrowserContext> {
    assertNotSigningIn()
    // Restart when `origin` changes, or a tab on the previous origin could match the navigation target.
    if (runningBrowser && runningBrowser.launch.origin !== launch.origin) await runningBrowser.context.close()
    if (runningBrowser) return runningBrowser.context
    const context = await launchContext(directory, launch)
    runningBrowser = { context, launch }
    context.on('close', () => {
      runningBrowser = undefined
      onChange()
    })
    // Chromium may restore the tabs of the previous session.
    const [firstPage, ...restoredPages] = context.pages()
    tabs = firstPage ? [createTab(firstPage, launch.origin)] : []
    await Promise.all(restoredPages.map((page) => page.close()))
    onChange()
    return context
  }

  return {
    ensureContext,
    listTabs: listLiveTabs,
    getLaunchSettings: (): LaunchSettings | undefined => runningBrowser?.launch,
    openSignIn,
    closeSignIn,
    assertNotSigningIn,
    isSigningIn: (): boolean => !!signInBrowser,
    async close(): Promise<void> {
      await closeSignIn()
      await runningBrowser?.context.close()
    },

    /** Returns the first tab that satisfies `isMatch`, else one that satisfies `isFree`, else a new tab. */
    async selectTab(
      launch: LaunchSettings,
      isMatch: (tab: Tab) => boolean,
      isFree: (tab: Tab) => Promise<boolean>,
    ): Promise<Tab> {
      const context = await ensureContext(launch)
      let tab = listLiveTabs().find(isMatch)
      if (!tab) {
        const freeTabs: Tab[] = []
        // Check sequentially, so that a job timeout closes only the unresponsive tab.
        for (const candidate of listLiveTabs()) if (await isFree(candidate)) freeTabs.push(candidate)
        tab = freeTabs.shift() ?? createTab(await context.newPage(), launch.origin)
        // Close tabs only after one is selected, because Chromium exits with its last tab.
        const unusedTabs = [...freeTabs, ...tabs.filter(({ hasCrashed }) => hasCrashed)]
        await Promise.all(unusedTabs.map(({ page }) => page.close()))
      }
      tabs = [tab, ...tabs.filter((other) => other !== tab)]
      // A background tab is not rendered and can drop a click.
      if (context.pages().length > 1) await tab.page.bringToFront()
      return tab
    },
  }
}
export type Window = ReturnType<typeof createWindow>
