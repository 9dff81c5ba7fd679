import { describe, expect, it } from 'vitest'
import { PHONE, useBrowser } from '../support/browser.js'
import { createTempDirectory } from '../support/directories.js'
import { useSharedService } from '../support/shared-service.js'

const openPage = useBrowser()
const service = useSharedService({ commandAgents: { first: { start: ['true'] }, second: { start: ['true'] } } })

async function createChatWithGoal(greeting, goal = {}) {
  const chat = await service.openChat(greeting)
  await chat.act('goal.set', { markdown: 'Ship it', ...goal })
  return chat
}

/** Returns an array that receives the input of each call of `actionName`. */
function recordRequests(page, actionName) {
  const inputs = []
  page.on('request', (request) => request.url().endsWith(`/api/${actionName}`) && inputs.push(request.postDataJSON()))
  return inputs
}

/** Double-clicks `locator`, delaying the second click until `waitForEffect` resolves. */
async function doubleClickSlowly(locator, waitForEffect) {
  const { mouse } = locator.page()
  await locator.click()
  await waitForEffect()
  await mouse.down({ clickCount: 2 })
  await mouse.up({ clickCount: 2 })
}

describe('a toast', () => {
  it('acts on the chat and the revision that it was shown for', async () => {
    const chatA = await createChatWithGoal('Toast A')
    const chatB = await createChatWithGoal('Toast B')
    await chatA.queue('private A')
    await chatB.queue('private B')
    const owner = await openPage(chatA.url())
    await owner.button('Clear the goal').click()
    await chatA.act('goal.set', { markdown: 'A newer goal' })
    await owner.expectVisibleText('A newer goal')
    const response = owner.page.waitForResponse('**/api/goal.clear')
    await owner.button('Clear it anyway').click()
    expect((await response).status()).toBe(409)

    await owner.button('Clear the goal').click()
    await owner.row('Toast B').click()
    await owner.queueItem('private B').waitFor()
    await owner.button('Clear it anyway').click()
    await expect.poll(async () => (await chatA.act('goal.get')).status).toBe('none')
    expect([(await chatB.act('goal.get')).status, await chatB.queued()]).toEqual(['paused', ['private B']])
  })

  it('restores a trashed message with its position and files, from another chat', async () => {
    await service.openChat('Undo elsewhere')
    const chat = await service.openChat('Undo here')
    await chat.sendFiles('first', [await chat.upload('notes.txt', 'content')], 'queue')
    await chat.queue('second')
    const queueBefore = await chat.act('queue.list')
    const owner = await openPage(chat.url())
    await owner.button('Trash', owner.queueItem('first')).click()
    await owner.row('Undo elsewhere').click()
    await owner.entry('Undo elsewhere').waitFor()
    await owner.button('Undo').click()
    await expect.poll(() => chat.act('queue.list')).toEqual(queueBefore)
    expect(await owner.composer.inputValue()).toBe('')
  })

  it('restores a running goal that was cleared', async () => {
    const chat = await createChatWithGoal('Undo goal', { turnBudget: 7, timeBudgetMinutes: 30 })
    await chat.act('goal.run')
    const owner = await openPage(chat.url())
    await owner.button('Clear the goal').click()
    await owner.button('Undo').click()
    await owner.expectVisibleText('turn 1 of 7')
    expect(await chat.act('goal.get')).toMatchObject({ status: 'active', markdown: 'Ship it', timeBudgetMinutes: 30 })
  })
})

describe('the goal editor', () => {
  it('marks a draft, and does not apply it to a different goal', async () => {
    const chat = await createChatWithGoal('Goal draft')
    const owner = await openPage(chat.url())
    const objective = owner.page.getByLabel('Objective')
    const turnBudget = owner.page.getByLabel('Pause after turns')
    await owner.button('Edit the goal').click()
    await objective.fill('Abandoned edit')
    await turnBudget.fill('3')
    await owner.page.keyboard.press('Escape')
    await owner.button('Edit the goal').click()
    await owner.expectVisibleText('This is your unsaved draft')
    expect([await objective.inputValue(), await turnBudget.inputValue()]).toEqual(['Abandoned edit', '3'])
    await owner.page.keyboard.press('Escape')

    await chat.act('goal.set', { markdown: 'Another goal' })
    await owner.expectVisibleText('Another goal')
    await owner.button('Edit the goal').click()
    await owner.button('Use draft').waitFor()
    await turnBudget.fill('9')
    await owner.button('Save').click()
    await expect.poll(() => chat.act('goal.get')).toMatchObject({ markdown: 'Another goal', turnBudget: 9 })
  })

  it('shows a conflict when the budget changes or the goal completes during an edit', async () => {
    const chat = await createChatWithGoal('Goal conflict')
    const owner = await openPage(chat.url())
    await owner.button('Edit the goal').click()
    await owner.page.getByLabel('Objective').fill('Ship it well')
    await chat.act('goal.set', { markdown: 'Ship it', turnBudget: 5 })
    await owner.button('Save').click()
    await owner.expectVisibleText('The budget was changed meanwhile, to 5 turns')
    await owner.button('Save').click()
    await expect.poll(() => chat.act('goal.get')).toMatchObject({ markdown: 'Ship it well', turnBudget: 5 })

    const { revision } = await chat.act('goal.run')
    await owner.button('Edit the goal').click()
    await owner.page.getByLabel('Pause after turns').fill('6')
    await chat.call('goal_finish', { expectedRevision: revision, status: 'completed', summary: 'Shipped' })
    await owner.button('Save').click()
    await owner.expectVisibleText('The goal was completed meanwhile')
    expect((await chat.act('goal.get')).status).toBe('completed')
  })
})

describe('a double click', () => {
  it('removes one project, and Undo restores it as it was', async () => {
    for (const name of ['alpha', 'beta']) await service.act('project.add', { name, directory: createTempDirectory() })
    const { origin, token } = service.owner()
    const owner = await openPage(`${origin}/settings/projects#${token}`)
    const removeRequests = recordRequests(owner.page, 'project.remove')
    await owner.button('Unshare alpha').click()
    await owner.expectVisibleText('Not shared')
    const listingBefore = await service.act('project.list')
    await owner.button('Unshare beta').click()
    await owner.button('Share beta').click()
    await owner.button('Unshare beta').waitFor()

    const removeButton = owner.button('Remove alpha')
    await doubleClickSlowly(removeButton, () => removeButton.waitFor({ state: 'detached' }))
    await owner.page.getByRole('button', { name: 'Undo' }).click()
    await owner.button('Share alpha').waitFor()
    expect(removeRequests).toEqual([{ name: 'alpha' }])
    expect(await service.act('project.list')).toEqual(listingBefore)
  })

  it('has one effect on Move up, Pause and a button that opens a dialog', async () => {
    const chat = await createChatWithGoal('Double click')
    await chat.act('goal.run')
    for (const text of ['a', 'b', 'c']) await chat.queue(text)
    const owner = await openPage(chat.url())
    const moveRequests = recordRequests(owner.page, 'queue.move')
    const runRequests = recordRequests(owner.page, 'goal.run')
    await doubleClickSlowly(owner.button('Move up', owner.queueItem(/^\s*c\b/)), () =>
      expect.poll(owner.queued).toEqual(['a', 'c', 'b']),
    )
    await doubleClickSlowly(owner.button('Pause'), () => owner.button('Resume').waitFor())
    await doubleClickSlowly(owner.button('Goal history'), () => owner.page.getByRole('dialog').waitFor())
    await owner.button('Close').click()
    expect([moveRequests.length, runRequests.length]).toEqual([1, 0])

    await owner.button('Resume').evaluate((button) => {
      button.click()
      button.click()
    })
    await owner.expectVisibleText('Goal active')
    expect(runRequests).toHaveLength(1)
  })

  it('is recognized as a double tap where each tap reports a click count of 1', async () => {
    const chat = await createChatWithGoal('Double tap')
    const owner = await openPage(chat.url(), PHONE)
    const clickCount = await owner.button('Chat menu').evaluate((button) => {
      let count = 0
      button.addEventListener('click', () => count++)
      for (let index = 0; index < 2; index++) {
        button.dispatchEvent(new PointerEvent('pointerdown', { pointerType: 'touch', bubbles: true }))
        button.dispatchEvent(new MouseEvent('click', { detail: 1, bubbles: true }))
      }
      return count
    })
    expect(clickCount).toBe(1)
  })
})

it('marks a restored goal in New chat as a draft, and discards it on Cancel', async () => {
  const owner = await openPage((await service.openChat('Draft host')).url())
  const goal = owner.page.getByLabel('Goal (optional)')
  await owner.button('New chat').click()
  await goal.fill('An abandoned goal')
  await owner.page.reload()
  await owner.button('New chat').click()
  await owner.expectVisibleText('This goal is a draft')
  expect(await goal.inputValue()).toBe('An abandoned goal')
  await owner.button('Cancel').click()
  await owner.button('New chat').click()
  expect(await goal.inputValue()).toBe('')
})

it('creates the chat with the agent that is shown, after a failed attempt', async () => {
  const owner = await openPage((await service.openChat('New chat host')).url())
  const getChatCount = async () => (await service.act('chat.list')).chats.length
  const initialChatCount = await getChatCount()
  const agent = owner.page.getByRole('combobox', { name: 'Agent' })
  await owner.button('New chat').click()
  await agent.selectOption('first')
  await owner.page.getByLabel('Goal (optional)').fill('x'.repeat(70_000))
  await owner.button('Start the goal').click()
  await owner.page.getByRole('dialog').getByRole('alert').waitFor()
  await agent.selectOption('second')
  await owner.page.getByLabel('Goal (optional)').fill('A shorter goal')
  await owner.button('Start the goal').click()
  await owner.page.getByRole('dialog').waitFor({ state: 'detached' })
  const { details } = await service.act('chat.view', { chatId: owner.page.url().split('/').at(-1) })
  expect([details.pairing.agent, await getChatCount()]).toEqual(['second', initialChatCount + 1])
})

it.each([
  ['chat.create', (owner) => owner.button('New chat').click(), 'Create'],
  ['chat.delete', (owner) => owner.choose('Delete'), 'Delete permanently'],
])('stays in the chat that was opened while %s was pending', async (actionName, openDialog, submitLabel) => {
  const otherChat = await service.openChat(`Opened during ${actionName}`)
  const owner = await openPage((await service.openChat(`Host of ${actionName}`)).url())
  const { page } = owner
  const { promise: chatOpened, resolve: releaseRequest } = Promise.withResolvers()
  await page.route(`**/api/${actionName}`, (route) => chatOpened.then(() => route.continue()))
  await openDialog(owner)
  await owner.button(submitLabel).click()
  await page.keyboard.press('Escape')
  await owner.row(`Opened during ${actionName}`).click()
  await owner.entry(`Opened during ${actionName}`).waitFor()
  const response = page.waitForResponse(`**/api/${actionName}`)
  releaseRequest()
  await (await response).finished()
  await owner.type('For the open chat')
  await expect.poll(otherChat.queued).toEqual(['For the open chat'])
  expect(otherChat.url()).toContain(page.url())
})

it('shows the current invitation prompt on the card after the handoff dialog has replaced it', async () => {
  const { chatId } = await service.act('chat.create')
  const owner = await openPage(service.chatWith(chatId).url())
  const invitationPrompt = owner.page.getByRole('region', { name: 'Bring an agent' }).locator('code')
  await owner.button('Get the line').click()
  await invitationPrompt.waitFor()
  await owner.choose('Continue in a new conversation')
  await owner.page.getByRole('dialog').locator('code').waitFor()
  await owner.button('Close').click()
  const [continuationToken] = /[\da-f]{32}/.exec(await invitationPrompt.innerText())
  expect(await service.conversation()('continue_task', { continuationToken })).toMatchObject({ chatId })
})

it('removes the invitation prompt from the card when another device has replaced it', async () => {
  const { chatId } = await service.act('chat.create')
  const owner = await openPage(service.chatWith(chatId).url())
  const invitationPrompt = owner.page.getByRole('region', { name: 'Bring an agent' }).locator('code')
  await owner.button('Get the line').click()
  await invitationPrompt.waitFor()
  await service.act('chat.handoff', { chatId })
  await owner.button('Get the line').waitFor()
  expect(await invitationPrompt.count()).toBe(0)
})
