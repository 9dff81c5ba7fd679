import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { DESKTOP, PHONE, useBrowser } from '../support/browser.js'
import { createTempDirectory } from '../support/directories.js'
import { startSessionChat } from '../support/sessions.js'

const openApp = useBrowser()

it('creates a chat on a phone, in a picked directory and with a model that the agent lists', async () => {
  const root = createTempDirectory()
  for (const path of ['code/shop', 'code/site', 'music']) mkdirSync(join(root, path), { recursive: true })
  const { service } = await startSessionChat()
  const { origin, token } = service.owner()
  const { page, button, composer, expectVisibleText } = await openApp(`${origin}/chats#${token}`, PHONE)
  const getSelect = (name) => page.getByRole('combobox', { name })
  const probe = Promise.withResolvers()
  await page.route('**/api/session.refreshAgent', (route) => probe.promise.then(() => route.continue()))

  await button('New chat').click()
  await getSelect('Agent').selectOption('Scripted')
  await expectVisibleText('Loading models…')
  await getSelect('Project').selectOption('Another directory…')
  const pathInput = page.getByLabel('Directory, on the computer')
  await pathInput.fill(join(root, 'missing'))
  await expectVisibleText('is not a directory')
  await pathInput.fill(join(root, 'co'))
  await button('code').click()
  await button('site').click()
  await button('Up to code').press('Enter')
  await button('shop').press('Enter')
  await expectVisibleText('No subdirectories.')
  probe.resolve()
  await getSelect('Model').selectOption('Small')
  await getSelect('What it may do').selectOption('edit')
  await button('Create').click()
  await composer.waitFor()

  const chat = service.chatWith(page.url().split('/').at(-1))
  expect((await service.act('project.list')).projects).toContainEqual(
    expect.objectContaining({ name: 'shop', directory: join(root, 'code/shop') }),
  )
  expect(await chat.act('chat.view')).toMatchObject({
    chat: { project: 'shop' },
    details: { session: { model: 'small', access: 'edit' } },
  })

  await button('Chat menu').click()
  await page.getByRole('menuitem', { name: /settings/i }).click()
  await button('Model and access').click()
  await getSelect('Model').selectOption('Its default')
  await button('Save', page.getByRole('dialog', { name: 'Model and access' })).click()
  await expectVisibleText('The model applies from the next turn.')
  await expectVisibleText('Scripted · its default model · edit')
})

it('completes commands by keyboard and by pointer', async () => {
  const { chat } = await startSessionChat()
  const { page, composer, type, entry } = await openApp(chat.url(), DESKTOP)
  const options = page.getByRole('listbox', { name: 'Commands' }).getByRole('option')
  await type('say Ready')
  await chat.waitForLastText('Ready')
  await entry('Ready').nth(1).waitFor()
  await expect.poll(() => page.getByRole('region', { name: 'Waking' }).count()).toBe(0)

  await composer.fill('/')
  await expect.poll(() => options.count()).toBe(2)
  await composer.press('Escape')
  await expect.poll(() => options.count()).toBe(0)
  await composer.press('c')
  await options.filter({ hasText: '/clear' }).click()
  expect(await composer.inputValue()).toBe('/clear ')

  await composer.fill('/c')
  await composer.press('ArrowDown')
  await composer.press('Enter')
  expect(await composer.inputValue()).toBe('/compact ')
  await type('/compact')
  await expect.poll(() => chat.listRequests('command').map(({ name }) => name)).toEqual(['compact'])

  await type('/nonsense with a long explanation')
  await page.getByRole('status').getByText('Scripted has no command /nonsense').waitFor()
  expect(await composer.inputValue()).toBe('/nonsense with a long explanation')
})

it('changes the permission mode in a turn, and interrupts once however the request is repeated', async () => {
  const { chat, createOtherChat } = await startSessionChat({
    overrides: { steer: undefined, setAccess: async () => 'next_turn' },
  })
  const otherChat = await createOtherChat()
  await otherChat.act('chat.rename', { title: 'Other chat' })
  const { page, button, composer, type, row, expectVisibleText } = await openApp(chat.url(), DESKTOP)
  await type('wait forever')
  await chat.waitForReceipts('acknowledged')

  await button('Permission mode: own').click()
  await page.getByRole('button', { name: 'The level edit.' }).click()
  await expectVisibleText('“edit” applies from the next turn.')
  await button('Permission mode: edit').waitFor()

  await composer.fill('say Redirected')
  await expectVisibleText('Scripted gets a steer only when this turn ends.')
  await page.route('**/api/chat.send', (route) => route.abort())
  await button('Interrupt and send').dblclick()
  await expectVisibleText('Sending…')
  await row('Other chat').click()
  await page.unroute('**/api/chat.send')
  await chat.waitForLastText('Redirected')
  expect(await chat.texts()).toEqual(['wait forever', 'say Redirected', 'Redirected'])
  expect(chat.listRequests('interrupt')).toHaveLength(1)
  expect(await otherChat.texts()).toEqual([])
})
