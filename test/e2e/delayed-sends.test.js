import { randomUUID } from 'node:crypto'
import { describe, expect, it } from 'vitest'
import { useBrowser } from '../support/browser.js'
import { useSharedService } from '../support/shared-service.js'
import { prepareWidgetHost } from '../support/widget-page.js'

const WRITE_ACTIONS = ['chat.send', 'chat.stop', 'chat.cancelSend', 'queue.restore']

const openPage = useBrowser()
const service = useSharedService()

const getOwnerTexts = async (chat) =>
  (await chat.messages()).filter(({ role }) => role === 'user').map(({ text }) => text)
const isStopped = async (chat) => (await chat.summary()).stopped

async function openApp(network) {
  const chat = await service.openChat('On it.')
  const { page } = await openPage(chat.url())
  await page.route(
    ({ pathname }) => WRITE_ACTIONS.includes(pathname.replace('/api/', '')),
    (route) => (network.isOffline ? route.abort() : route.continue()),
  )
  return { chat, page, root: page }
}

async function openWidget(network) {
  const client = await service.connectMcp({ versionNegotiation: { mode: 'auto' } })
  const _meta = { 'openai/session': randomUUID() }
  const openResult = await client.callTool({ name: 'chat_open', arguments: {}, _meta })
  const chat = service.chatWith(openResult.structuredContent.chatId, service.conversation(_meta))
  await chat.call('chat_write', { message: 'On it.' })
  const { contents } = await client.readResource({ uri: 'ui://backchannel/chat.html' })
  const { page } = await openPage('about:blank')
  await prepareWidgetHost(page, async (params) => {
    if (network.isOffline && WRITE_ACTIONS.includes(params.arguments.action)) throw new Error('offline')
    return client.callTool({ ...params, _meta })
  })
  await page.evaluate((args) => window.hostWidget(...args), [contents[0].text, openResult])
  return { chat, page, root: page.frameLocator('iframe') }
}

async function openClient(openRoot) {
  const network = { isOffline: false }
  const { chat, page, root } = await openRoot(network)
  const composer = root.locator('form textarea').first()
  await root.getByRole('log').getByText('On it.').waitFor()
  return {
    chat,
    page,
    root,
    network,
    composer,
    getButton: (name) => root.getByRole('button', { name, exact: true }),
    waitForText: (text) => root.getByText(text).first().waitFor(),
    async sendText(text, key = 'Enter') {
      await composer.fill(text)
      await composer.press(key)
    },
  }
}

describe.each([
  ['app', openApp],
  ['widget', openWidget],
])('in the %s', (_, openRoot) => {
  it('keeps the mode Queue when the chat is stopped during typing', async () => {
    const { chat, composer, getButton, waitForText } = await openClient(openRoot)
    await composer.fill('for later')
    await chat.act('chat.stop')
    await waitForText('and resumes')
    expect(await getButton('Queue').getAttribute('aria-pressed')).toBe('true')
    await composer.press('Enter')
    await expect.poll(chat.queued).toEqual(['for later'])
    expect(await isStopped(chat)).toBe(true)
  })

  it('runs consecutive offline commands, but not a command for an earlier goal', async () => {
    const { chat, network, composer, sendText, waitForText } = await openClient(openRoot)
    network.isOffline = true
    await sendText('/goal set First')
    await sendText('/goal run')
    network.isOffline = false
    await waitForText('Goal active')
    network.isOffline = true
    await sendText('/goal clear')
    await chat.act('goal.set', { markdown: 'Second' })
    network.isOffline = false
    await waitForText('Your command was not run')
    expect([await composer.inputValue(), (await chat.act('goal.get')).markdown]).toEqual(['/goal clear', 'Second'])
  })

  it.each(['here', 'elsewhere'])('does not clear a Stop pressed %s with an older steer', async (origin) => {
    const { chat, network, composer, getButton, sendText, waitForText } = await openClient(openRoot)
    network.isOffline = true
    await sendText('deploy', 'Control+Enter')
    await (origin === 'here' ? getButton('Stop').click() : chat.act('chat.stop'))
    network.isOffline = false
    await waitForText('The chat was stopped after you sent it')
    expect([await composer.inputValue(), await isStopped(chat), await getOwnerTexts(chat)]).toEqual([
      'deploy',
      true,
      [],
    ])
  })

  it('sends a steer that follows an offline Stop', async () => {
    const { chat, network, getButton, sendText, waitForText } = await openClient(openRoot)
    network.isOffline = true
    await getButton('Stop').click()
    await waitForText('Stopping…')
    await getButton('Steer').click()
    await sendText('do this instead')
    network.isOffline = false
    await expect.poll(() => getOwnerTexts(chat)).toEqual(['do this instead'])
    expect(await chat.summary()).toMatchObject({ stopped: false, stopCount: 1 })
  })

  it.each(['Enter', 'Control+Enter'])('cancels an unsent message (%s)', async (key) => {
    const { chat, network, composer, getButton, sendText } = await openClient(openRoot)
    network.isOffline = true
    await sendText('a mistake', key)
    await getButton('Cancel sending').click()
    network.isOffline = false
    await expect.poll(() => composer.inputValue()).toBe('a mistake')
    expect([await chat.queued(), await getOwnerTexts(chat)]).toEqual([[], []])
  })

  it('quotes the question in the composer and in its answer', async () => {
    const { chat, root, getButton, sendText } = await openClient(openRoot)
    await chat.call('chat_write', { message: 'Which **colour**?', options: ['/goal clear'] })
    await chat.call('chat_write', { message: 'Which size?', options: ['Large'] })
    await getButton('/goal clear').click()
    const quotes = root.getByRole('log').getByRole('blockquote')
    await expect.poll(() => getOwnerTexts(chat)).toEqual(['/goal clear'])
    await root.locator('form').getByText('Which size?').waitFor()
    await sendText('Small')
    await expect.poll(() => quotes.allTextContents()).toEqual(['Answer to: Which colour?', 'Answer to: Which size?'])
  })

  it('retries an Undo that failed offline', async () => {
    const { chat, root, network, getButton, sendText, waitForText } = await openClient(openRoot)
    await sendText('keep me')
    await root.getByRole('listitem').getByRole('button', { name: 'Trash' }).click()
    network.isOffline = true
    await getButton('Undo').click()
    await waitForText('does not answer')
    network.isOffline = false
    await getButton('Undo').click()
    await expect.poll(chat.queued).toEqual(['keep me'])
    await getButton('Undo').waitFor({ state: 'detached' })
  })
})

it('sends an offline Stop after a reload', async () => {
  const { chat, page, network, getButton } = await openClient(openApp)
  network.isOffline = true
  await getButton('Stop').click()
  await page.reload()
  network.isOffline = false
  await expect.poll(() => isStopped(chat)).toBe(true)
})

it('quotes a question that is outside the loaded page', async () => {
  const { chat, page, root } = await openClient(openApp)
  await chat.call('chat_write', { message: 'Which port?', question: true })
  const { replyToSeq } = await chat.summary()
  for (let index = 0; index < 55; index++) await chat.call('chat_write', { message: `Update ${index}` })
  await chat.act('chat.send', { id: 'answer', text: '80', replyToSeq })
  await page.reload()
  await root.getByRole('blockquote').getByText('Which port?').waitFor()
})
