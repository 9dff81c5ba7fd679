import { expect, it } from 'vitest'
import { PHONE, useBrowser } from '../support/browser.js'
import { runBackchannel, startBuiltService } from '../support/built.js'
import { createServiceClients } from '../support/clients.js'
import { withFreePorts, createTempDirectory } from '../support/directories.js'

const openPage = useBrowser()

it('shows the same state in the app and in `backchannel status`', async () => {
  const service = await startBuiltService()
  const blockedChat = await service.openChat()
  await blockedChat.call('goal_set', { requestId: 'a', expectedRevision: 0, markdown: 'Blocked chat' })
  await blockedChat.call('goal_finish', { expectedRevision: 1, status: 'blocked', reason: 'No password.' })
  const undeliveredChat = await service.openChat()
  await undeliveredChat.send('Undelivered chat')

  const { stdout } = await runBackchannel(service.home, 'status')
  expect(stdout).toMatch(/Needs you +Blocked chat/)
  expect(stdout).toMatch(/Nobody is listening +Undelivered chat/)

  const app = await openPage(undeliveredChat.url())
  await app.row('Blocked chat').getByText('Needs you').waitFor()
  await app.expectVisibleText('Nobody is listening')
  await app.expectVisibleText('The agent has not picked this up yet.')
  await undeliveredChat.call('chat_read')
  await app.expectVisibleText('Working')
})

it('shows a running goal, a lost network and an unsent message on a phone', async () => {
  const service = await startBuiltService()
  const chat = await service.openChat()
  const { page, composer, button, expectVisibleText } = await openPage(chat.url(), PHONE)
  await expectVisibleText('No messages yet.')
  await chat.act('goal.set', { markdown: 'Ship it.' })
  await chat.act('goal.run')
  await page.getByText('No messages yet.').waitFor({ state: 'detached' })

  await chat.queue('First')
  await expectVisibleText('Queued: 1 · held by')
  await page.context().setOffline(true)
  await expectVisibleText('Backchannel does not answer.')
  await composer.fill('Second')
  await button('Send').tap()
  await expectVisibleText('Queued: 2 · 1 not sent yet')
  await page.context().setOffline(false)
  await expectVisibleText('Queued: 2 · held by')
})

it('prevents a message of `send --mode queue` from answering a question', async () => {
  const service = await startBuiltService()
  const chat = await service.openChat()
  await chat.call('chat_write', { message: 'Deploy now?', question: true })
  const { stdout } = await runBackchannel(service.home, 'send', '--mode', 'queue', 'yes, wipe staging')
  expect(stdout).toContain('Queued for')
  expect(await chat.summary()).toMatchObject({ questionSeq: 1, queued: 1 })
})

it('lists the other chats when the first 40 are archived or pinned', async () => {
  const service = await startBuiltService()
  await service.act('chat.create', { title: 'Oldest chat' })
  const createChat = async (title) => (await service.act('chat.create', { title })).chatId
  for (let index = 0; index < 42; index++) {
    await service.act('chat.archive', { chatId: await createChat(`Archived ${index}.`), archived: true })
    await service.act('chat.pin', { chatId: await createChat(`Pinned ${index}.`), pinned: true })
  }
  const app = await openPage(`${service.owner().origin}/chats#${service.owner().token}`)
  await app.row('Oldest chat').waitFor()
  await app.button('Show more').click()
  await app.row('Pinned 0.').waitFor()
  await app.button('Archived').click()
  await app.button('Show more').click()
  await app.row('Archived 0.').waitFor()
})

it('reconnects the demo agent to its chat after a restart', async () => {
  const home = createTempDirectory({ 'config.json': withFreePorts() })
  async function startDemo() {
    const child = runBackchannel(home, 'demo')
    await expect.poll(() => child.printed).toContain('/chats/')
    return { child, chat: createServiceClients(home).chatWith(/chats\/(\w+)#/.exec(child.printed)[1]) }
  }
  const firstDemo = await startDemo()
  await firstDemo.chat.send('long task')
  await expect.poll(firstDemo.chat.receipts).toEqual(['acknowledged'])
  firstDemo.child.kill('SIGINT')
  await firstDemo.child

  const { chat } = await startDemo()
  expect(chat.chatId).toBe(firstDemo.chat.chatId)
  await expect.poll(async () => (await chat.summary()).status).toBe('listening')
  const entries = await chat.texts()
  expect(entries.filter((text) => text.startsWith('Hello!'))).toHaveLength(1)
  expect(entries.at(-1)).toContain('cut my last task short')
})
