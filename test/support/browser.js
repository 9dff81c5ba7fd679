import { afterAll, beforeAll, expect, onTestFinished } from 'vitest'
import { launchChromium } from './chromium.js'
import { findHeadlessChromium } from './programs.js'

export const DESKTOP = { viewport: { width: 1280, height: 800 } }
export const PHONE = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true }

/** One Chromium for the test file. Returns a function that opens a URL in a fresh profile. */
export function useBrowser(executablePath = findHeadlessChromium()) {
  let browser
  beforeAll(async () => void (browser = await launchChromium(executablePath)))
  afterAll(() => browser.close())

  return async (url, { prepare, ...options } = DESKTOP) => {
    // A browser grants this without a prompt, but the headless shell does not.
    // A service worker would hide the app's requests from `page.route`.
    // Without a GPU, one animated spinner takes a sixth of a core.
    const context = await browser.newContext({
      permissions: ['clipboard-write'],
      serviceWorkers: 'block',
      reducedMotion: 'reduce',
      ...options,
    })
    context.setDefaultTimeout(180_000)
    const errors = []
    onTestFinished(async () => {
      await context.close()
      expect(errors).toEqual([])
    })
    const page = await context.newPage()
    page.on('pageerror', (error) => errors.push(error.message))
    await prepare?.(page)
    await page.goto(url)
    return createPageObject(page)
  }
}

function createPageObject(page) {
  const composer = page.locator('form textarea').first()
  const queue = page.getByRole('region', { name: 'Queue' })
  return {
    page,
    composer,
    queue,
    button: (name, within = page) => within.getByRole('button', { name, exact: true }),
    entry: (text) => page.getByRole('log').getByRole('article').filter({ hasText: text }),
    entries: () => page.locator('article .body').allInnerTexts(),
    queueItem: (text) => queue.getByRole('listitem').filter({ hasText: text }),
    queued: () => queue.locator('li > span[title]').allInnerTexts(),
    expectVisibleText: (text) => page.getByText(text).first().waitFor(),
    link: (name, within = page) => within.getByRole('link', { name, exact: true }),
    row: (text) => page.getByRole('navigation', { name: 'Chats' }).getByRole('link').filter({ hasText: text }),
    seqs: () => page.locator('[data-seq]').evaluateAll((entries) => entries.map(({ dataset }) => Number(dataset.seq))),
    async isInView(locator) {
      const { y, height } = await locator.boundingBox()
      return y >= 0 && y + height <= page.viewportSize().height
    },
    /** A phone shows either the list or one screen. */
    toList: async () => page.viewportSize().width < 761 && page.getByRole('link', { name: 'All chats' }).click(),
    async pasted() {
      await composer.fill('')
      await composer.press('Control+V')
      return composer.inputValue()
    },
    async choose(item) {
      await page.getByRole('button', { name: 'Chat menu' }).click()
      await page.getByRole('menuitem', { name: item, exact: true }).click()
    },
    async type(text, key = 'Enter') {
      await composer.fill(text)
      await composer.press(key)
    },
  }
}
