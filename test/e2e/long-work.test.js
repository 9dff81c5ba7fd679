import { describe, expect, it } from 'vitest'
import { DESKTOP, PHONE, useBrowser } from '../support/browser.js'
import { getTexts } from '../support/clients.js'
import { startService } from '../support/service.js'

const openPage = useBrowser()
const parseToken = (prompt) => ({ continuationToken: /[\da-f]{32}/.exec(prompt)[0] })

describe.each([
  ['desktop', DESKTOP],
  ['phone', PHONE],
])('on a %s', (_, device) => {
  it('sets, runs, pauses, edits and clears a goal, and shows its reports and history', async () => {
    const chat = await (await startService()).openChat('On it.')
    const owner = await openPage(chat.url(), device)
    const goalBar = owner.page.getByRole('region', { name: 'Goal' })
    // On a phone the goal's usage counters and controls are in a sheet.
    const openSheet = () => device === PHONE && goalBar.getByRole('button', { name: /^Goal/ }).click()
    const closeSheet = () => device === PHONE && owner.button('Close').click()
    await owner.choose('Set a goal')
    expect(await goalBar.count()).toBe(0)
    await owner.page.getByLabel('Objective').fill('Ship the release')
    await owner.button('Save and run').click()
    await openSheet()
    await goalBar.getByText('turn 1 of 100').waitFor()
    await closeSheet()
    await owner.type('afterwards')
    await owner.expectVisibleText('held by the goal')

    await owner.button('Pause').click()
    await openSheet()
    await owner.button('Edit the goal').click()
    await owner.page.getByLabel('Objective').fill('Ship the hotfix')
    await owner.button('Save').click()
    await owner.page.getByLabel('Objective').waitFor({ state: 'detached' })
    await closeSheet()
    await goalBar.getByText('Ship the hotfix').waitFor()
    await owner.button('Resume').click()
    await goalBar.getByText('Goal active').waitFor()

    await chat.call('rollout_update', { requestId: 'r', status: 'Halfway', progress: 'Built', nextSteps: 'Deploy it' })
    await owner.choose('Progress')
    await owner.page.getByRole('dialog').getByText('Deploy it').waitFor()
    await owner.page.keyboard.press('Escape')
    await chat.call('goal_finish', { expectedRevision: 5, status: 'blocked', reason: 'No deploy key' })
    await owner.entry('Goal blocked').getByText('No deploy key').waitFor()
    expect(await owner.button('Steer', owner.page.locator('form')).getAttribute('aria-pressed')).toBe('true')

    await openSheet()
    await owner.button('Goal history').click()
    await owner.page.getByRole('dialog').getByText('Ship the release').waitFor()
    await owner.button('Close', owner.page.getByRole('dialog', { name: 'Goal history' })).click()
    await owner.button('Clear the goal').click()
    await owner.button('Clear it anyway').click()
    await goalBar.waitFor({ state: 'detached' })
    expect(getTexts(await chat.call('turn_completed'))).toEqual(['afterwards'])
  })

  it('starts a new chat and hands it off, each with a one-line prompt', async () => {
    const service = await startService({ config: { commandAgents: { other: { start: ['true'] } } } })
    await service.openChat('Existing')
    const owner = await openPage(`${service.owner().origin}/#${service.owner().token}`, device)
    const readInvitation = async () => parseToken(await owner.page.locator('.paste code').innerText())
    await owner.button('New chat').click()
    const goal = owner.page.getByLabel('Goal (optional)')
    await goal.fill('Kept after Close')
    await owner.button('Close').click()
    await owner.button('New chat').click()
    expect(await goal.inputValue()).toBe('Kept after Close')
    await goal.clear()
    await owner.page.getByRole('combobox', { name: 'Agent' }).selectOption('One that I start myself')
    await owner.button('Create').click()
    const invitation = await readInvitation()
    await owner.type('Start here')
    await owner
      .entry('Start here')
      .getByRole('img', { name: /^Saved/ })
      .waitFor()
    expect(getTexts(await service.conversation()('continue_task', invitation))).toEqual(['Start here'])
    await owner.expectVisibleText('Working · ChatGPT')

    await owner.choose('Continue in a new conversation')
    await service.conversation({ threadId: 't' })('continue_task', await readInvitation())
    await owner.expectVisibleText('Codex has taken over')
  })
})

it('renders the goal in the same frame as its chat, and replies to /goal', async () => {
  const chat = await (await startService()).openChat('On it.')
  await chat.send('/goal set Ship it')
  const observeFirstRender = () =>
    new MutationObserver(() => {
      if (document.querySelector('article')) window.hadGoal ??= !!document.querySelector('[aria-label=Goal]')
    }).observe(document, { childList: true, subtree: true })
  const owner = await openPage(chat.url(), { prepare: (page) => page.addInitScript(observeFirstRender) })
  await owner.type('/goal status')
  await owner.expectVisibleText('The goal is paused')
  expect(await owner.page.evaluate(() => window.hadGoal)).toBe(true)
  expect(await owner.entries()).toEqual(['On it.'])
})
