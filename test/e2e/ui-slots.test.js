import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { packageRoot } from '../../plugins/lib/package.ts'
import { DESKTOP, PHONE, useBrowser } from '../support/browser.js'
import { startBuiltService } from '../support/built.js'
import { createTempDirectory } from '../support/directories.js'
import { prepareWidgetHost } from '../support/widget-page.js'

const openPage = useBrowser()
const examplePlugins = Object.fromEntries(
  ['copy-link', 'code-fence', 'test-results'].map((name) => [name, join(packageRoot, 'examples', name)]),
)

/** Starts the service with the examples and one plugin that adds `modules`. Each has a `mount` function, which runs in the browser. */
function startWithModules(modules) {
  const files = Object.fromEntries(modules.map(({ name, mount }) => [`${name}.js`, `export const mount = ${mount}`]))
  const directory = createTempDirectory({
    ...files,
    'plugin.mjs': `import { definePlugin } from 'backchannel'; import { UiModules } from 'backchannel/contracts'
      const modules = ${JSON.stringify(modules)}.map((module) => ({ ...module, file: new URL(module.name + '.js', import.meta.url) }))
      export default definePlugin({ name: 'slots', setup: (ctx) => void ctx.add(UiModules, ...modules) })`,
  })
  return startBuiltService({ plugins: { ...examplePlugins, slots: join(directory, 'plugin.mjs') } })
}

const getDistanceToBottom = (page) =>
  page.getByRole('log').evaluate((log) => Math.round(log.scrollHeight - log.scrollTop - log.clientHeight))

describe.each([
  ['desktop', DESKTOP],
  ['phone', PHONE],
])('on a %s', (_, device) => {
  it('runs the examples of a menu item, a composer tool and an entry renderer', async () => {
    const chat = await (await startBuiltService({ plugins: examplePlugins })).openChat('Hello')
    await chat.call('test_results_report', { passed: 41, failed: 2 })
    const { page, composer, button, choose, pasted, expectVisibleText } = await openPage(chat.url(), device)
    await expectVisibleText('41 of 43 tests')
    expect(await page.getByRole('log').getByText('Tests: 41 passed').isVisible()).toBe(false)

    await composer.fill('a ``` b')
    await button('Format as code').click()
    expect(await composer.inputValue()).toBe('````\na ``` b\n````')

    await choose('Copy a link')
    await expectVisibleText('Link copied.')
    expect(await page.getByRole('menu').count()).toBe(0)
    expect(await pasted()).toBe(`[${(await chat.summary()).title}](${page.url()})`)
  })
})

it("shows an entry's text until its renderer loads, and keeps the transcript at the bottom", async () => {
  const chat = await (await startBuiltService({ plugins: examplePlugins })).openChat('Hello')
  for (let passedCount = 1; passedCount <= 25; passedCount++)
    await chat.call('test_results_report', { passed: passedCount, failed: 0 })
  const moduleGate = Promise.withResolvers()
  const prepare = (page) => page.route('**/modules/*.js', (route) => moduleGate.promise.then(() => route.continue()))
  const { page, entry, expectVisibleText } = await openPage(chat.url(), { ...DESKTOP, prepare })
  await page.locator('[data-module="test-results"]').first().waitFor({ state: 'attached' })
  await entry('Tests: 25 passed').getByText('Tests: 25 passed').waitFor()

  moduleGate.resolve()
  await expectVisibleText('25 of 25 tests')
  await expect.poll(() => getDistanceToBottom(page)).toBe(0)
  await chat.call('test_results_report', { passed: 26, failed: 0 })
  await expectVisibleText('26 of 26 tests')
  await expect.poll(() => getDistanceToBottom(page)).toBe(0)
})

it("shows an entry's text if its renderer throws or is missing", async () => {
  const mount = (element, { message }) => {
    element.textContent = `Drawn ${message.data.passed}`
    if (message.data.failed > 0) throw new Error('Oops')
  }
  const service = await startWithModules([{ name: 'override', slot: 'entry', kind: 'test-results', mount }])
  const chat = await service.openChat('Hello')
  await chat.call('test_results_report', { passed: 1, failed: 1 })
  await chat.call('test_results_report', { passed: 2, failed: 0 })
  const { page, entries, expectVisibleText } = await openPage(chat.url())
  await expectVisibleText('Drawn 2')
  await expect.poll(entries).toEqual(['Hello', 'Tests: 1 passed, 1 failed.', 'Drawn 2'])
  expect(await page.getByRole('alert').count()).toBe(0)

  const prepare = (page) => page.route('**/api/ui.modules', (route) => route.fulfill({ json: { modules: [] } }))
  const appWithoutModules = await openPage(chat.url(), { ...DESKTOP, prepare })
  await expect
    .poll(appWithoutModules.entries)
    .toEqual(['Hello', 'Tests: 1 passed, 1 failed.', 'Tests: 2 passed, 0 failed.'])
})

it('mounts modules between entries, in status lines, in dialogs and on pages', async () => {
  const showSlotName = (element, { slot }) => void (element.textContent = `In ${slot}`)
  const mountBySlot = {
    draft: showSlotName,
    chatStatus: showSlotName,
    chatSettings: showSlotName,
    fallbackPage: showSlotName,
    afterEntry: (element, { message }) => void (element.textContent = `After ${message.seq}`),
    chatRow: (element, { row }) => row.watch(({ lastSeq }) => (element.textContent = `Row at ${lastSeq}`)),
    statistics: (element, { days }) => void (element.textContent = `Period of ${days}`),
    newChatDialog: (element, { dialog }) =>
      element.append(Object.assign(document.createElement('button'), { textContent: 'Done', onclick: dialog.close })),
    deleteChatOptions: (element, { deleteForm }) => {
      deleteForm.addHandler(() => Promise.reject(new Error(`Kept ${deleteForm.chatId}`)))
      element.textContent = 'Deletion is replaced'
    },
    chatMenu: () => {
      throw new Error('Oops')
    },
  }
  const service = await startWithModules(
    Object.entries(mountBySlot).map(([slot, mount]) => ({ name: slot, slot, mount })),
  )
  const chat = await service.openChat('Hello')
  const { page, button, link, choose, expectVisibleText } = await openPage(chat.url())
  for (const text of ['In draft', 'In chatStatus', 'Row at 1']) await expectVisibleText(text)
  await chat.steer('Second')
  await expectVisibleText('Row at 2')
  await expect.poll(() => page.getByRole('log').innerText()).toMatch(/Hello.*After 1.*Second.*After 2/s)

  await button('Chat menu').click()
  await expectVisibleText('chatMenu failed: Oops')
  await page.getByRole('menuitem', { name: 'Rename and settings' }).click()
  await expectVisibleText('In chatSettings')
  await button('Cancel').click()

  await choose('Delete')
  await expectVisibleText('Deletion is replaced')
  await button('Delete permanently').click()
  await expectVisibleText(`Kept ${(await chat.summary()).id}`)
  await button('Cancel').click()

  await button('New chat').click()
  await button('Done').click()
  await page.getByRole('dialog').waitFor({ state: 'detached' })

  await link('Statistics').click()
  await expectVisibleText('Period of 7')
  await page.getByText('30 days').click()
  await expectVisibleText('Period of 30')
  await link('Connect an agent').click()
  await expectVisibleText('In fallbackPage')
})

it("shows an entry's text in the widget", async () => {
  const client = await (await startBuiltService({ plugins: examplePlugins })).connectMcp()
  const callTool = (params) => client.callTool({ ...params, _meta: { 'openai/session': 's' } })
  const openResult = await callTool({ name: 'chat_open', arguments: {} })
  await callTool({ name: 'test_results_report', arguments: { passed: 3, failed: 0 } })
  const [{ text: widgetHtml }] = (await client.readResource({ uri: 'ui://backchannel/chat.html' })).contents
  const { page } = await openPage('about:blank')
  await prepareWidgetHost(page, callTool)
  await page.evaluate((args) => window.hostWidget(...args), [widgetHtml, openResult])
  expect(await page.frameLocator('iframe').locator('article .body').innerText()).toBe('Tests: 3 passed, 0 failed.')
})

it("delivers to a module the events of the topic that it names, and no other chat's", async () => {
  const mount = (element, { row, on }) =>
    on('chat.changed', () => (element.textContent = 'Changed'), { topic: `chat:${row.chatId}` })
  const service = await startWithModules([{ name: 'listener', slot: 'chatRow', mount }])
  const changedChat = await service.openChat('First')
  const shownChat = await service.openChat('Second')
  const { row } = await openPage(shownChat.url())
  // Repeated, because the subscription starts some time after the module mounts.
  async function changeChat() {
    await changedChat.call('chat_write', { message: 'First again' })
    return row('First').innerText()
  }
  await expect.poll(changeChat).toContain('Changed')
  expect(await row('Second').innerText()).not.toContain('Changed')
})

it('fails only the module whose topics the service would reject', async () => {
  const mountLong = (_, { on }) => on('ping', () => {}, { topic: 't'.repeat(201) })
  const mountMany = (_, { on }) => {
    for (let index = 0; index < 100; index++) on('ping', () => {}, { topic: `t${index}` })
  }
  const service = await startWithModules([
    { name: 'long', slot: 'sidebar', mount: mountLong },
    { name: 'many', slot: 'sidebar', mount: mountMany },
  ])
  const chat = await service.openChat('First')
  const { page, expectVisibleText } = await openPage(chat.url())
  await expectVisibleText(/topic must be a string of 1 to 200 characters/)
  await expectVisibleText(/the limit of 56 topics/)
  await chat.call('chat_write', { message: 'Still connected' })
  await page.getByRole('log').getByText('Still connected').waitFor()
})

it('fails a plugin whose entry renderer has no kind', async () => {
  const service = await startWithModules([{ name: 'renderer', slot: 'entry', mount: () => {} }])
  const { plugins } = await service.act('service.status')
  expect(plugins.find(({ name }) => name === 'slots')).toMatchObject({
    state: 'failed',
    reason: expect.stringContaining('kind must be a non-empty string'),
  })
})
