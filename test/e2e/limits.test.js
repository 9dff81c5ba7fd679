import { expect, it } from 'vitest'
import { DESKTOP, PHONE, useBrowser } from '../support/browser.js'
import { startScriptedChat } from '../support/scripted-approvals.js'

const openPage = useBrowser()

it('shows a limit, a fallback agent, a cost budget, a sleep and a timed-out approval', async () => {
  const { service, chat, requestApproval, listResponses, recordUsage } = await startScriptedChat({
    commandAgents: { first: { start: ['true'] }, second: { start: ['true'] } },
    goals: { approvalTimeoutMinutes: 0.001 },
  })
  const limitedChat = service.chatWith((await service.act('chat.create', { agent: 'first' })).chatId)
  for (const agent of ['first', 'second'])
    await limitedChat.act('scripted.recordLimit', { agent, resetsAt: Date.now() + 5 * 3_600_000 })
  await limitedChat.act('goal.set', { markdown: 'Fix the build.' })
  await limitedChat.act('goal.run')

  const desktop = await openPage(chat.url().replace(chat.chatId, limitedChat.chatId), DESKTOP)
  await desktop.expectVisibleText('first is at its usage limit. Resuming')
  await desktop.page.getByText(/^in [45]:\d\d:\d\d$/).waitFor()
  await desktop.button('Edit the goal').click()
  await desktop.page.getByLabel('At a usage limit').selectOption('Hand off to second')
  const costField = desktop.page.getByLabel('Pause after cost')
  await costField.fill('2.5')
  await desktop.expectVisibleText('This agent has never reported a cost')
  const turnField = desktop.page.getByLabel('Pause after turns')
  expect((await costField.boundingBox()).y).toBe((await turnField.boundingBox()).y)
  await costField.clear()
  await recordUsage('first', { costUsd: 0.01 })
  await costField.fill('2.5')
  await desktop.expectVisibleText('The cost is checked after each turn')
  await desktop.button('Save').click()
  await desktop.expectVisibleText('$0.00 of $2.50')
  expect(await limitedChat.act('goal.get')).toMatchObject({ fallbackAgent: 'second', costBudgetUsd: 2.5 })
  await desktop.button('Pause retries').click()
  await desktop.button('Continue').click()
  await desktop.button('Resume now').click()
  await expect.poll(() => service.act('usage.listActiveLimits')).toMatchObject({ limits: [{ agent: 'second' }] })

  await chat.call('goal_set', { requestId: 'a', expectedRevision: 0, markdown: 'Publish it.' })
  await chat.call('goal_sleep', { durationSeconds: 600, reason: 'CI <b>run</b> 42' })
  await requestApproval({ title: 'Run a command', command: 'npm publish' })
  await expect.poll(listResponses).toMatchObject([{ decision: 'deny' }])
  await desktop.page.goto(chat.url())
  await desktop.page.getByText(/Sleeping for \d+:\d\d: CI <b>run<\/b> 42/).waitFor()
  const phone = await openPage(chat.url(), PHONE)
  await phone.page.getByText('Declined for now').waitFor()
  await phone.button('Allow').tap()
  await phone.page.getByRole('region', { name: 'Approval' }).waitFor({ state: 'detached' })
  expect((await chat.call('chat_read')).messages[0].text).toMatch(/^I now allow[^]*npm publish/)
})
