import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { listAccessibilityViolations } from '../support/accessibility.js'
import { DESKTOP, PHONE, useBrowser } from '../support/browser.js'
import { startBuiltService } from '../support/built.js'
import { createTempDirectory } from '../support/directories.js'
import { startReceiver } from '../support/receiver.js'
import { startService } from '../support/service.js'

const openPage = useBrowser()

describe.each([
  ['desktop', DESKTOP],
  ['phone', PHONE],
])('on a %s', (_, device) => {
  async function openSettings(config) {
    const service = await startBuiltService(config)
    const chat = await service.openChat('On it.')
    const owner = await openPage(chat.url(), device)
    await owner.toList()
    await owner.link('Settings').click()
    return { service, chat, owner, readConfigFile: () => readFileSync(join(service.home, 'config.json'), 'utf8') }
  }

  it('searches, validates and saves settings', async () => {
    const { chat, owner, readConfigFile } = await openSettings()
    await owner.page.getByLabel('Default send mode').selectOption('steer')
    await expect.poll(async () => (await chat.summary()).defaultMode).toBe('steer')
    await owner.page.getByLabel('Search settings').fill('owner port')
    const port = owner.page.getByLabel('Owner app port')
    await port.fill('70000')
    await port.press('Enter')
    await owner.expectVisibleText('Not saved: must be an integer from 1 to 65535 or null, got 70000')
    await port.fill('4321')
    await port.press('Enter')
    await owner.expectVisibleText('It applies when Backchannel next starts')
    expect(JSON.parse(readConfigFile()).agentChat).toEqual({ defaultMessageMode: 'steer', port: 4321 })
    expect(await owner.page.getByLabel('Default send mode').count()).toBe(0)
  })

  it('saves a notification URL without showing it again, tests it, and shows a failure', async () => {
    const receiver = await startReceiver()
    const { owner } = await openSettings()
    await owner.link('Notifications').click()
    await owner.page.getByLabel('Apprise URLs').fill(receiver.url)
    await owner.button('Send a test').click()
    await owner.expectVisibleText('Delivered just now')
    receiver.status = 500
    await owner.page.getByLabel('Apprise URLs').fill(' ')
    await owner.button('Send a test').click()
    await owner.expectVisibleText('HTTP status 500')
    await owner.page.reload()
    await owner.expectVisibleText('HTTP status 500')
    expect(await owner.page.getByLabel('Apprise URLs').inputValue()).toBe('')
    expect(await owner.page.content()).not.toContain('hush')
  })

  it("adds a project, renders a third-party plugin's form, lists plugins and opens the statistics", async () => {
    const plugins = { 'my-plugin': join(import.meta.dirname, '../../examples/my-plugin'), search: false }
    const { service, chat, owner } = await openSettings({ plugins })
    await owner.link('Projects').click()
    await owner.page.getByLabel('Directory').fill(createTempDirectory())
    await owner.page.getByLabel('Name').fill('shop')
    await owner.button('Add project').click()
    await owner.button('Remove shop').waitFor()
    await service.conversation()('chat_open', { project: 'shop' })

    await owner.link('my-plugin').click()
    await owner.page.getByLabel('Words').fill('12')
    await owner.link('Plugins').click()
    await owner.page.getByRole('listitem').filter({ hasText: 'search' }).getByText('off').waitFor()
    await expect.poll(() => chat.call('my_plugin_words_left')).toEqual({ left: 10 })

    await owner.link('Statistics', owner.page.getByRole('main')).click()
    await owner.page.getByRole('button', { name: /^Tool calls/ }).click()
    const countDays = () => owner.page.getByRole('region', { name: 'Tool calls by day' }).getByRole('listitem').count()
    for (const [range, count] of Object.entries({ '30 days': 30, '90 days': 90, Today: 1, '7 days': 7 })) {
      await owner.button(range).click()
      await expect.poll(countDays).toBe(count)
    }
    await owner.button('All time').click()
    await owner.page.getByRole('region', { name: 'By agent' }).getByText('ChatGPT').waitFor()
  })

  it.each(['light', 'dark'])('has no serious accessibility violation in %s', async (colorScheme) => {
    const service = await startBuiltService({ projects: { shop: createTempDirectory() } })
    await (await service.openChat()).call('chat_write', { message: 'Another?', question: true })
    const chat = await service.openChat(
      '- [x] **a** [b](https://b.test) `c`\n\n| d |\n|-|\n| e |\n\n```ts\nconst f = g("h", 1) // i\n```',
    )
    await chat.steer('A steer with [a link](https://b.test)')
    await chat.send('/goal set Ship it')
    await chat.call('rollout_update', { requestId: 'a', status: 'On', progress: 'Some', nextSteps: 'More' })
    await chat.queue('later')
    await chat.call('chat_write', { message: 'Which?', options: ['This'] })
    const owner = await openPage(chat.url(), { ...device, colorScheme })
    const violations = []
    async function collectViolations(expectedText) {
      await owner.expectVisibleText(expectedText)
      const pageViolations = await listAccessibilityViolations(owner.page)
      violations.push(...pageViolations.map((violation) => `${expectedText}: ${violation}`))
    }

    await collectViolations('Which?')
    for (const [item, expectedText] of [
      ['Edit the goal', 'Objective'],
      ['Progress', 'Done so far'],
      ['Rename and settings', 'Not paired'],
      ['Agent and pairing', 'Not paired'],
    ]) {
      await owner.choose(item)
      await collectViolations(expectedText)
      await owner.page.keyboard.press('Escape')
    }
    await owner.toList()
    await collectViolations('Needs you')
    await owner.button('Search').click()
    await owner.page.getByRole('combobox').fill('steer')
    await collectViolations('· You')
    const screens = {
      settings: 'Turn budget',
      'settings/notifications': 'Send a test',
      'settings/projects': 'Add project',
      'settings/plugins': 'owner-api',
      statistics: 'By agent',
      connect: 'Run this',
    }
    for (const [path, expectedText] of Object.entries(screens)) {
      await owner.page.goto(`${service.owner().origin}/${path}`)
      await collectViolations(expectedText)
    }
    expect(violations).toEqual([])
  })
})

it('shows the tabs in one row on a phone, with the current tab in view', async () => {
  const service = await startService()
  const { origin, token } = service.owner()
  const { page } = await openPage(`${origin}/settings/plugins#${token}`, PHONE)
  const navigation = page.getByRole('navigation', { name: 'Settings pages' })
  const currentTab = await navigation.locator('[aria-current]').boundingBox()
  const tabTops = await navigation.getByRole('link').evaluateAll((tabs) => tabs.map(({ offsetTop }) => offsetTop))
  expect(tabTops.length).toBeGreaterThan(5)
  expect(new Set(tabTops).size).toBe(1)
  expect(currentTab.x).toBeGreaterThanOrEqual(0)
  expect(currentTab.x + currentTab.width).toBeLessThanOrEqual(page.viewportSize().width)
  expect(await page.locator('.page').evaluate((element) => element.scrollWidth - element.clientWidth)).toBe(0)
})
