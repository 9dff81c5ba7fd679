import { expect, it } from 'vitest'
import { listAccessibilityViolations } from '../support/accessibility.js'
import { DESKTOP, PHONE, useBrowser } from '../support/browser.js'
import { runBackchannel } from '../support/built.js'
import { addGoalHelpers } from '../support/goals.js'
import { startScriptedChat } from '../support/scripted-approvals.js'
import { startService } from '../support/service.js'

const openPage = useBrowser()
const getHomeUrl = (service) => `${service.owner().origin}/#${service.owner().token}`

it('shows every chat that needs the owner on a phone, and clears each in place', async () => {
  const { service, chat, requestApproval, listResponses } = await startScriptedChat()
  async function openNamedChat(title) {
    const namedChat = addGoalHelpers(await service.openChat('On it.'))
    await namedChat.act('chat.rename', { title })
    return namedChat
  }
  await chat.act('chat.rename', { title: 'Deploy' })
  await requestApproval({ title: 'Run a command', command: 'npm publish <b>' })
  const askingChat = await openNamedChat('Theme')
  await askingChat.call('chat_write', { message: 'Which color?', options: ['Red', 'Blue'] })
  const blockedChat = await openNamedChat('Billing')
  await blockedChat.startGoal()
  const { revision } = await blockedChat.call('goal_read')
  await blockedChat.call('goal_finish', { expectedRevision: revision, status: 'blocked', reason: 'No API key.' })
  const pausedChat = await openNamedChat('Migration')
  await pausedChat.act('goal.set', { markdown: 'Migrate the tables' })
  await openNamedChat('Refactoring')

  const { page, button, link, row, expectVisibleText } = await openPage(getHomeUrl(service), PHONE)
  const getRow = (title) => page.getByRole('listitem').filter({ hasText: title }).first()
  expect(await getRow('Deploy').locator('pre').innerText()).toBe('npm publish <b>')

  const finishedChat = await openNamedChat('Parser')
  const { revision: expectedRevision } = await finishedChat.startGoal({ markdown: 'Fix the parser' })
  await finishedChat.call('goal_set', { requestId: 'rewrite', expectedRevision, markdown: 'Fix one parser test' })
  await finishedChat.act('scripted.recordUsage', { agent: 'test', increment: { costUsd: 0.42 } })
  await finishedChat.claimCompletion()
  await finishedChat.listen('turn_completed')
  await expect
    .poll(() => getRow('Parser').innerText())
    .toMatch(/Goal completed.*Objective rewritten.*Not verified.*\$0\.42/s)
  const listColors = () =>
    Promise.all(
      ['Parser', 'Billing', 'Migration'].map((title) =>
        getRow(title)
          .locator('.state')
          .evaluate((label) => getComputedStyle(label).color),
      ),
    )
  await expect.poll(() => button('Allow').isEnabled()).toBe(true)
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme })
    expect(new Set(await listColors()).size).toBe(3)
    expect(await listAccessibilityViolations(page)).toEqual([])
  }
  const { stdout } = await runBackchannel(service.home, 'status')
  expect(stdout).toMatch(
    /Needs you \(4\).*npm publish.*Running or waiting \(2\).*Parser · Goal completed · Objective rewritten · Not verified · \$0\.42/s,
  )
  const desktop = await openPage(getHomeUrl(service), DESKTOP)
  await desktop.link('Inbox 1 finished 4 to answer').or(desktop.link('Inbox 4 to answer')).waitFor()

  await getRow('Billing').getByLabel('Answer').fill('Use the test key.')
  await page.reload()
  await button('Allow').tap()
  await expect.poll(listResponses).toEqual([{ decision: 'allow' }])
  await button('Blue').tap()
  await expect.poll(askingChat.texts).toContain('Blue')
  await button('Send', getRow('Billing')).tap()
  await expect.poll(blockedChat.texts).toContain('Use the test key.')
  for (const title of ['Billing', 'Migration']) await button('Run the goal', getRow(title)).tap()
  await expectVisibleText('Nothing needs you')
  await desktop.expectVisibleText('Nothing needs you')

  await getRow('Parser').scrollIntoViewIfNeeded()
  await expect.poll(() => service.act('inbox.getCounts')).toEqual({ needsOwnerCount: 0, unseenCount: 0 })
  await button('Clear').tap()
  await getRow('Parser').waitFor({ state: 'detached' })
  await link('All chats').tap()
  await row('Parser').waitFor()
  await link('Inbox').tap()
  await page.getByRole('heading', { name: 'Inbox' }).waitFor()
})

it('moves a typed answer to the draft of its chat when the question is answered elsewhere', async () => {
  const service = await startService()
  await service.openChat('First.')
  const chat = await service.openChat('Second.')
  await chat.call('chat_write', { message: 'Which color?', options: ['Red', 'Blue'] })
  const { page, composer } = await openPage(getHomeUrl(service), PHONE)
  await page.getByLabel('Answer').fill('Green, because')
  await chat.act('chat.send', { id: 'answer', text: 'Red', mode: 'steer', replyToSeq: 2 })
  await expect.poll(() => service.clock.pass(200).then(() => page.getByText('kept as a draft').isVisible())).toBe(true)
  await page.goto(chat.url())
  await expect.poll(() => composer.inputValue()).toBe('Green, because')
})

it('opens the latest chat if the plugin is off', async () => {
  const service = await startService({ config: { plugins: { inbox: false } } })
  await service.openChat('First.')
  await service.openChat('Second.')
  const { composer, link } = await openPage(getHomeUrl(service), DESKTOP)
  await composer.waitFor()
  expect(await link('Inbox').count()).toBe(0)
})
