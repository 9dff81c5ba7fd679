import { expect, it } from 'vitest'
import { DESKTOP, PHONE, useBrowser } from '../support/browser.js'
import { startScriptedChat } from '../support/scripted-approvals.js'

const openPage = useBrowser()
const getCard = (page) => page.getByRole('region', { name: 'Approval' })
const createCommand = (command) => ({ title: 'Run a command', command })

async function getCenter(locator) {
  const { x, y, width, height } = await locator.boundingBox()
  return [x + width / 2, y + height / 2]
}

it('decides a command, a long diff, a plan and questions on a phone', async () => {
  const { chat, requestApproval, listResponses } = await startScriptedChat()
  const { page, button, isInView, expectVisibleText } = await openPage(chat.url(), PHONE)
  const card = getCard(page)

  await requestApproval({
    ...createCommand('npm test <b>\u202E'),
    decisions: ['allow', 'allow_for_chat', 'deny'],
    chatScope: 'npm test:*',
  })
  await card.waitFor()
  await page.reload()
  expect(await card.locator('pre').innerText()).toBe('npm test <b>⟨U+202E⟩')
  expect(await card.innerText()).toContain('covers: npm test:*')
  await expectVisibleText('Needs you')
  await button('Allow for this chat').tap()

  const lines = Array.from({ length: 1000 }, (_, index) => `+line ${index}`)
  await requestApproval({ title: 'Edit a file', diff: ['@@ -0,0 +1,1000 @@', ...lines].join('\n') })
  await button('More below').waitFor()
  expect(await card.innerText()).toContain(lines.join('\n'))
  const [x, y] = await getCenter(button('Allow'))
  expect(await page.evaluate((point) => document.elementFromPoint(...point).textContent, [x, y])).toBe('Allow')
  expect(await isInView(card)).toBe(true)
  await button('Expand').tap()
  await expect.poll(() => card.boundingBox()).toEqual({ x: 0, y: 0, ...PHONE.viewport })
  await button('Allow').tap()

  await requestApproval({ title: 'Approve the plan', plan: '## Steps\n\n1. Test' })
  await card.getByRole('heading', { name: 'Steps' }).waitFor()
  await button('Deny with a note').tap()
  await card.getByLabel('Note to the agent').fill('Add a rollback step.')

  const color = { id: 'color', text: 'Which color?', options: [{ label: 'Red' }, { label: 'Blue' }] }
  const sizes = { id: 'sizes', text: 'Which sizes?', options: [{ label: 'S' }, { label: 'M' }], allowsMultiple: true }
  await requestApproval({ title: 'One question', questions: [color] })
  // A new request neither replaces the card nor clears its note.
  await expectVisibleText('1 of 2')
  await card.getByLabel('Note to the agent').press('Enter')
  await button('Blue').tap()
  await requestApproval({ title: 'Two questions', questions: [color, sizes] })
  await expectVisibleText('Two questions')
  for (const label of ['Blue', 'Red']) await button(label).tap()
  expect(await button('Send answer').isDisabled()).toBe(true)
  await button('M').tap()
  await card.getByLabel('Another answer').last().fill('XL')
  await button('Send answer').tap()

  await card.waitFor({ state: 'detached' })
  expect(await listResponses()).toEqual([
    { decision: 'allow_for_chat' },
    { decision: 'allow' },
    { decision: 'deny', message: 'Add a rollback step.' },
    { decision: 'allow', answers: { color: ['Blue'] } },
    { decision: 'allow', answers: { color: ['Red'], sizes: ['M', 'XL'] } },
  ])
})

it('decides only the request that was shown, and sends no decision late', async () => {
  const { service, chat, requestApproval, listResponses } = await startScriptedChat()
  for (const command of ['first', 'second', 'third', 'fourth']) await requestApproval(createCommand(command))
  const { approvals } = await service.act('approval.list')
  const { page, button, expectVisibleText } = await openPage(chat.url(), DESKTOP)
  const waitForCommand = (command) => getCard(page).getByText(command, { exact: true }).waitFor()
  const waitUntilEnabled = () => button('Allow').click({ trial: true })
  await expectVisibleText('1 of 4')

  await button('Allow').dblclick()
  await waitForCommand('second')
  await waitUntilEnabled()
  expect(await listResponses()).toEqual([{ decision: 'allow' }])

  // Another device decides while the pointer is down, and the next card's button is clicked as soon as it exists.
  await page.mouse.move(...(await getCenter(button('Allow'))))
  await page.mouse.down()
  await page.evaluate(() => {
    new MutationObserver((_, observer) => {
      const card = document.querySelector('[aria-label="Approval"]')
      if (!card?.textContent.includes('third')) return
      observer.disconnect()
      card.querySelector('button.primary').click()
    }).observe(document.body, { childList: true, subtree: true })
  })
  await service.act('approval.respond', { id: approvals[1].id, decision: 'deny' })
  await waitForCommand('third')
  await expect.poll(() => button('Allow').isEnabled()).toBe(true)
  await page.mouse.up()

  await page.context().setOffline(true)
  await button('Allow').click()
  await getCard(page)
    .getByText(/decide again/i)
    .waitFor()
  await page.context().setOffline(false)
  await requestApproval(createCommand('fifth'))
  await expectVisibleText('1 of 3')
  expect(await listResponses()).toEqual([{ decision: 'allow' }, { decision: 'deny' }])

  // The other device's decision arrives while this one's is in transit.
  await page.route('**/api/approval.respond', async (route) => {
    await service.act('approval.respond', { id: approvals[2].id, decision: 'deny' })
    await route.continue()
  })
  await button('Allow').click()
  await expectVisibleText('This request was already denied.')
  await waitForCommand('fourth')

  await chat.act('chat.stop')
  await getCard(page).waitFor({ state: 'detached' })
  expect((await listResponses()).slice(2)).toEqual([{ decision: 'deny' }, 'expired', 'expired'])
})

it('leaves half of a phone to the transcript beside a goal and a queue, and keeps a note across chats', async () => {
  const { service, chat, requestApproval, listResponses } = await startScriptedChat()
  await service.openChat('Another chat.')
  await chat.act('goal.set', { markdown: 'Make the whole test suite pass.' })
  await chat.act('goal.run')
  await chat.queue('Then update the docs.')
  await requestApproval({
    ...createCommand('npm test'),
    decisions: ['allow', 'allow_for_chat', 'deny'],
    chatScope: 'npm test:*',
  })
  const { page, button, row } = await openPage(chat.url(), PHONE)
  for (const name of ['Approval', 'Goal', 'Queue']) await page.getByRole('region', { name }).waitFor()
  expect((await page.getByRole('log').boundingBox()).height).toBeGreaterThan(PHONE.viewport.height / 2)

  await button('Deny with a note').tap()
  const noteField = getCard(page).getByLabel('Note to the agent')
  await noteField.fill('Lint first.')
  await page.setViewportSize(DESKTOP.viewport)
  await row('Another chat.').click()
  await noteField.waitFor({ state: 'detached' })
  await page.goBack()
  await button('Deny').click()
  await expect.poll(listResponses).toEqual([{ decision: 'deny', message: 'Lint first.' }])
})
