import { readFile } from 'node:fs/promises'
import type { CompanionSettings, PageReport } from '../plugins/contracts/index.ts'
import { buildPageReport } from './page/page-state.ts'
import { createPageReader } from './page/tab.ts'
import { buildMatchers } from './page/matchers.ts'
import { loadChromium } from './window.ts'

const SAVED_PAGE_URL = 'http://saved-page.invalid/'
const HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'",
}

/** Uses a separate Chromium instance with no profile, JavaScript or network access. */
export async function inspectSavedPage(file: string, settings: CompanionSettings): Promise<PageReport> {
  const matchers = buildMatchers(settings)
  const body = await readFile(file)
  const chromium = await loadChromium()
  const args = ['--host-resolver-rules=MAP * ~NOTFOUND', '--no-proxy-server']
  await using browser = await chromium.launch({ executablePath: settings.launch.executable, args })
  const page = await browser.newPage({ javaScriptEnabled: false, offline: true })
  // A 204 response cancels any navigation that the page starts, such as a meta refresh.
  await page.route('**/*', (route) => route.fulfill({ status: 204 }))
  await page.route(SAVED_PAGE_URL, (route) => route.fulfill({ body, headers: HEADERS }), { times: 1 })
  await page.goto(SAVED_PAGE_URL, { waitUntil: 'domcontentloaded' })
  return await buildPageReport(createPageReader(page, matchers))
}
