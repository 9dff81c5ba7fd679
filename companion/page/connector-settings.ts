// Makes ChatGPT reload a connector's tool list through the Refresh button on the connector's settings page.
import { UnsentError } from '../errors.ts'
import { handleHttpFault } from './navigation.ts'
import type { DomWindow } from './dom.ts'
import { readConnectorSettings } from './readers/connector-settings.ts'
import { URL_PATTERNS } from './selectors.ts'
import type { PageSession } from './page-session.ts'

/** Throws unless the button was identified, showed that it was running, and finished without an alert. */
export async function clickRefresh(pageSession: PageSession, appId: string): Promise<void> {
  const { job, tab, readPage, findElement, waitUntil, timeouts } = pageSession
  const path = URL_PATTERNS.connectorSettings + encodeURIComponent(appId)
  const url = job.settings.launch.origin + path
  const readSettings = () => readPage(readConnectorSettings, path)
  function createError(cause: string): UnsentError {
    const message = `"${job.settings.connectorName}" is verified, but its tools were not refreshed: ${cause}.`
    return new UnsentError('failed', `${message} Press Refresh yourself at ${url}`)
  }

  job.enterPhase("Opening the connector's settings", 2 * timeouts.load + timeouts.control)
  await tab.page.goto(url, { waitUntil: 'domcontentloaded', timeout: timeouts.load })
  tab.isStale = true
  if (tab.fault) throw handleHttpFault(pageSession, tab.fault)
  const button = await waitUntil(
    () => findElement(readConnectorSettings, (page) => page.idleRefreshButton, path),
    timeouts.load,
  )
  if (!button) throw createError('no button was identified as Refresh (phrase "refresh")')

  job.enterPhase("Refreshing the connector's tools", timeouts.refresh + 2 * timeouts.control)
  const earlierAlerts = (await readSettings()).alerts
  const findNewAlert = async () => (await readSettings()).alerts.find((text) => !earlierAlerts.includes(text))
  // Observed in the page, since a short refresh could fall between two polls.
  const observation = await button.evaluateHandle((element) => {
    const { MutationObserver } = globalThis as unknown as DomWindow
    const state = { hasStarted: false }
    const observer = new MutationObserver(() => {
      state.hasStarted = true
      observer.disconnect()
    })
    observer.observe(element, {
      childList: true,
      subtree: true,
      attributeFilter: ['disabled', 'aria-disabled', 'aria-busy'],
    })
    return state
  })
  const isRunning = async (): Promise<boolean> => !(await readSettings()).idleRefreshButton
  await pageSession.clickElement(Promise.resolve(button))
  const hasStarted = await waitUntil(
    async () => (await isRunning()) || observation.evaluate((state) => state.hasStarted),
  )
  const hasFinished = hasStarted && (await waitUntil(async () => !(await isRunning()), timeouts.refresh))

  const alert = await waitUntil(findNewAlert, timeouts.control / 16)
  if (alert) throw createError(`ChatGPT reported "${alert.slice(0, 200)}"`)
  if (!hasStarted) throw createError('the button did not respond')
  if (!hasFinished) throw createError(`the refresh did not finish in ${timeouts.refresh / 1000} s`)
}
