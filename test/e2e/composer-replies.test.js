import { describe, expect, it } from 'vitest'
import { useBrowser } from '../support/browser.js'
import { getTexts } from '../support/clients.js'
import { useSharedService } from '../support/shared-service.js'
import { prepareWidgetHost } from '../support/widget-page.js'

const openPage = useBrowser()
const service = useSharedService()

async function openWorkingChat() {
  const chat = await service.openChat('On it.')
  const owner = await openPage(chat.url())
  await owner.entry('On it.').waitFor()
  return { chat, owner }
}

const askQuestion = (chat, message, options = []) => chat.call('chat_write', { message, options, question: true })
const getOwnerTexts = async (chat) =>
  getTexts({ messages: (await chat.messages()).filter(({ role }) => role === 'user') })
const blockSends = ({ page }) => page.route('**/api/chat.send', (route) => route.abort())
const unblockSends = ({ page }) => page.unrouteAll({ behavior: 'ignoreErrors' })

describe('a message that is not an answer', () => {
  it('stays queued when a question arrives while it is in the outbox, also after a reload', async () => {
    const { chat, owner } = await openWorkingChat()
    await blockSends(owner)
    await owner.type('yes, wipe staging')
    await askQuestion(chat, 'Deploy now?', ['Go'])
    await owner.page.reload()
    await unblockSends(owner)
    await expect.poll(chat.queued).toEqual(['yes, wipe staging'])
    expect(await getOwnerTexts(chat)).toEqual([])
    expect(await owner.button('Go').isEnabled()).toBe(true)
  })

  it('stays queued when a question arrives while it is typed, unless the owner chooses Answer', async () => {
    const { chat, owner } = await openWorkingChat()
    await owner.composer.fill('yes, wipe')
    await askQuestion(chat, 'Deploy now?')
    await owner.expectVisibleText('Choose Answer to send')
    await owner.page.reload()
    await owner.composer.press('End')
    await owner.page.keyboard.type(' staging\n')
    await expect.poll(chat.queued).toEqual(['yes, wipe staging'])

    await owner.type('not yet')
    await expect.poll(() => getOwnerTexts(chat)).toEqual(['not yet'])
    await chat.call('chat_read')
    await expect.poll(() => owner.button('Answer').count()).toBe(0)
    await owner.composer.fill('use port 80')
    await askQuestion(chat, 'Which port?')
    await owner.button('Answer').click()
    await owner.composer.press('Enter')
    await expect.poll(() => getOwnerTexts(chat)).toEqual(['not yet', 'use port 80'])
  })

  it('is queued by the Queue control while a question is open, and Return still answers', async () => {
    const { chat, owner } = await openWorkingChat()
    await owner.button('Queue').click()
    await askQuestion(chat, 'Tabs or spaces?')
    await chat.call('goal_read')
    await owner.expectVisibleText('Return answers')
    await owner.button('Queue').click()
    await owner.type('then update the docs')
    await expect.poll(chat.queued).toEqual(['then update the docs'])
    await owner.type('spaces')
    await expect.poll(() => getOwnerTexts(chat)).toEqual(['spaces'])
    expect((await chat.summary()).openQuestionSeqs).toEqual([])
  })

  it('leaves a stopped chat stopped, as the composer and the queue bar say', async () => {
    const { chat, owner } = await openWorkingChat()
    await owner.button('Stop').click()
    await owner.expectVisibleText('Return steers and resumes')
    await owner.button('Queue').click()
    await owner.expectVisibleText('The chat stays stopped')
    await owner.type('later')
    await expect.poll(chat.queued).toEqual(['later'])
    await owner.expectVisibleText('held by Stop until you steer or resume')
    expect((await chat.summary()).stopped).toBe(true)
  })
})

describe('an answer', () => {
  it('becomes a draft if its question closed, and does not block the next message', async () => {
    const { chat, owner } = await openWorkingChat()
    await askQuestion(chat, 'Run the tests?', ['Yes'])
    await blockSends(owner)
    await owner.button('Yes').click()
    await owner.button('Queue').click()
    await owner.type('afterwards')
    await chat.steer('No')
    await chat.call('chat_read')
    await askQuestion(chat, 'Drop the database?')
    await unblockSends(owner)
    await expect.poll(chat.queued).toEqual(['afterwards'])
    await owner.page.reload()
    await owner.expectVisibleText('Your answer was not sent')
    expect(await owner.composer.inputValue()).toBe('Yes')
    expect(await owner.button('Answer').getAttribute('aria-pressed')).toBe('false')
    expect(await getOwnerTexts(chat)).toEqual(['No'])
  })

  it('is not merged into another draft when it is rejected', async () => {
    const { chat, owner } = await openWorkingChat()
    await askQuestion(chat, 'Run the tests?', ['Yes'])
    await blockSends(owner)
    await owner.button('Yes').click()
    await owner.composer.fill('another thought')
    await chat.steer('No')
    await unblockSends(owner)
    await owner.entry('Not sent. Its question was no longer open').getByText('Yes').waitFor()
    expect(await owner.composer.inputValue()).toBe('another thought')
  })

  it('can be given to each of two open questions after the turn has ended', async () => {
    const { chat, owner } = await openWorkingChat()
    await askQuestion(chat, 'Colour?', ['Red'])
    await askQuestion(chat, 'Size?', ['Large'])
    await chat.listen('turn_completed')
    await expect.poll(() => owner.button('Large').isEnabled()).toBe(true)
    await owner.button('Red').click()
    await expect.poll(() => getOwnerTexts(chat)).toEqual(['Red'])
    await owner.button('Large').click()
    await expect.poll(() => getOwnerTexts(chat)).toEqual(['Red', 'Large'])
  })
})

it('preserves whether a message is an answer in the widget', async () => {
  const client = await service.connectMcp({ versionNegotiation: { mode: 'auto' } })
  const _meta = { 'openai/session': 'widget' }
  const openResult = await client.callTool({ name: 'chat_open', arguments: {}, _meta })
  const chat = service.chatWith(openResult.structuredContent.chatId, service.conversation(_meta))
  await chat.call('chat_write', { message: 'On it.' })
  const { contents } = await client.readResource({ uri: 'ui://backchannel/chat.html' })
  const { page } = await openPage('about:blank')
  await prepareWidgetHost(page, (params) => client.callTool({ ...params, _meta }))
  await page.evaluate((args) => window.hostWidget(...args), [contents[0].text, openResult])
  const widget = page.frameLocator('iframe')
  const composer = widget.getByRole('textbox')

  await composer.fill('yes, wipe staging')
  await askQuestion(chat, 'Deploy now?')
  await widget.getByText('Deploy now?').waitFor()
  await composer.press('Enter')
  await expect.poll(chat.queued).toEqual(['yes, wipe staging'])

  await composer.fill('yes')
  await chat.steer('no')
  await composer.press('Enter')
  await widget.getByText('Your answer was not sent').waitFor()
  expect([await composer.inputValue(), await getOwnerTexts(chat)]).toEqual(['yes', ['no']])
})
