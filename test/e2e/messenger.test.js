import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { DESKTOP, PHONE, useBrowser } from '../support/browser.js'
import { runBackchannel, startBuiltService } from '../support/built.js'
import { getTexts } from '../support/clients.js'
import { createTempDirectory } from '../support/directories.js'
import { startService } from '../support/service.js'

const openPage = useBrowser()

async function sendSteers(chat, count, getText) {
  for (let offset = 0; offset < count; offset += 50) {
    await Promise.all(Array.from({ length: 50 }, (_, index) => chat.steer(getText(offset + index))))
  }
}

describe.each([
  ['desktop', DESKTOP],
  ['phone', PHONE],
])('on a %s', (_, device) => {
  async function openFirstChat(start = startService) {
    const service = await start()
    const chat = await service.openChat('First chat')
    const owner = await openPage(chat.url(), device)
    await owner.entry('First chat').waitFor()
    return { service, chat, owner }
  }

  it('shares unread marks between two browsers, and counts them in the title', async () => {
    const { service, chat, owner } = await openFirstChat()
    const otherChat = await service.openChat('Second chat')
    const secondBrowser = await openPage(chat.url(), device)
    await secondBrowser.toList()
    const unreadDot = secondBrowser.row('Second chat').getByRole('img', { name: 'Unread' })
    await unreadDot.waitFor()
    await expect.poll(() => owner.page.title()).toBe('(1) Backchannel')

    await owner.toList()
    await owner.row('Second chat').click()
    await unreadDot.waitFor({ state: 'detached' })
    await otherChat.steer('my own words')
    await otherChat.call('chat_read')
    await secondBrowser.row('my own words').waitFor()
    expect(await secondBrowser.page.title()).toBe('Backchannel')

    await otherChat.call('chat_write', { message: 'Which?', question: true })
    await secondBrowser.row('Which?').getByText('Needs you').waitFor()
    await expect.poll(async () => (await otherChat.summary()).unread).toBe(false)
    expect(await secondBrowser.page.title()).toBe('(1) Backchannel')
  })

  it('renames a chat, sets its project, and pins, archives and deletes it', async () => {
    const { service, chat, owner } = await openFirstChat(() =>
      startBuiltService({ projects: { shop: createTempDirectory() } }),
    )
    await owner.choose('Rename and settings')
    await owner.page.getByLabel('Title').fill('Mine')
    await owner.page.getByRole('dialog').getByLabel('Project').selectOption('shop')
    await owner.button('Save').click()
    await owner.toList()
    await owner.button('Projects').click()
    await owner.button('shop').waitFor()
    await owner.row('Mine').click()

    await owner.choose('Rename and settings')
    await owner.page.getByLabel('Title').fill('')
    await owner.page.keyboard.press('Enter')
    await owner.page.getByRole('heading', { name: 'First chat' }).waitFor()
    await owner.choose('Pin')
    await owner.toList()
    await owner.button('Pinned').waitFor()
    await owner.row('First chat').click()
    await owner.choose('Archive')
    await owner.toList()
    await owner.button('Archived').click()
    await owner.row('First chat').click()

    const chatDirectory = join(service.home, 'chats', chat.chatId)
    await owner.choose('Delete')
    await owner.button('Cancel').click()
    expect(existsSync(chatDirectory)).toBe(true)
    await owner.choose('Delete')
    await owner.button('Delete permanently').click()
    await owner.expectVisibleText('Now add an agent')
    await expect.poll(() => existsSync(chatDirectory)).toBe(false)
  })

  it('finds a message far outside the loaded page, pages both ways from it, and exports everything', async () => {
    const { chat, owner } = await openFirstChat()
    await sendSteers(chat, 200, (index) => `early ${index}`)
    await chat.steer('请修复db连接问题')
    await sendSteers(chat, 1000, (index) => `late ${index}`)
    await owner.choose('Search this chat')
    await owner.page.getByLabel('Search for').fill('连接')
    await owner.page.getByRole('option', { name: /请修复/ }).click()
    await expect.poll(() => owner.isInView(owner.entry('请修复'))).toBe(true)

    const log = owner.page.getByRole('log')
    const scrollUntilLoaded = (scrollTop, seq) =>
      expect
        .poll(
          async () => {
            await log.evaluate((element, y) => element.scrollTo(0, y), scrollTop)
            return owner.seqs()
          },
          {
            interval: 50,
          },
        )
        .toContain(seq)
    await scrollUntilLoaded(0, 1)
    await scrollUntilLoaded(1e6, 500)
    const seqs = await owner.seqs()
    expect(seqs).toEqual(Array.from({ length: 150 }, (_, index) => seqs[0] + index))
    await owner.button('Go to the latest message').click()
    await expect.poll(() => owner.isInView(owner.page.locator('[data-seq="1202"]'))).toBe(true)

    const downloadPromise = owner.page.waitForEvent('download')
    await owner.choose('Download the transcript')
    const exportedMarkdown = readFileSync(await (await downloadPromise).path(), 'utf8')
    expect(exportedMarkdown).toMatch(/^# early \d+\n\n## Agent\n\nFirst chat\n\n## You\n\nearly/)
    expect(exportedMarkdown.match(/^## /gm)).toHaveLength(1202)
  })

  it('highlights code lazily, counts calls, and copies the original Markdown', async () => {
    const { chat, owner } = await openFirstChat()
    const countGrammarRequests = () =>
      owner.page.evaluate(
        () => performance.getEntriesByType('resource').filter(({ name }) => /highlight|typescript/.test(name)).length,
      )
    expect(await countGrammarRequests()).toBe(0)
    const message = '**Done** in __init__.py\n\n```ts\nconst a = "<b>"\n```\n\n```diff\n-old\n+new\n```'
    for (let index = 0; index < 2; index++) await chat.call('goal_read')
    await chat.call('chat_write', { message })
    await owner.expectVisibleText('2 tool calls')
    expect([
      await owner.page.locator('.hljs-string').innerText(),
      await owner.page.locator('.hljs-addition').innerText(),
    ]).toEqual(['"<b>"', '+new'])

    await owner.entry('__init__.py').focus()
    await owner.button('Copy message').click()
    await owner.button('Copied').waitFor()
    expect(await owner.pasted()).toBe(message)
    await owner.choose('Copy the transcript')
    await owner.expectVisibleText('transcript is copied')
    expect(await owner.pasted()).toBe(`# First chat\n\n## Agent\n\nFirst chat\n\n## Agent\n\n${message}\n`)
  })

  it('keeps a draft for each chat, and an unsent message through a reload and an outage', async () => {
    const { service, chat, owner } = await openFirstChat(startBuiltService)
    await service.openChat('Second chat')
    await owner.composer.fill('half a thought')
    await owner.toList()
    await owner.row('Second chat').click()
    await owner.entry('Second chat').waitFor()
    expect(await owner.composer.inputValue()).toBe('')
    await owner.page.goto(chat.url().split('#')[0])
    expect(await owner.composer.inputValue()).toBe('half a thought')

    await owner.page.route('**/api/chat.send', () => {})
    await owner.button('Steer').click()
    await owner.type('hello')
    await owner.page.reload()
    await owner.entry('hello').getByText('Sending…').waitFor()
    await service.stop('SIGKILL')
    await owner.page.unrouteAll({ behavior: 'ignoreErrors' })
    await owner.expectVisibleText('does not answer')
    await service.start()
    await owner.page.reload()
    await owner
      .entry('hello')
      .getByRole('img', { name: /^Saved/ })
      .waitFor()
    expect(getTexts(await chat.act('chat.messages'))).toEqual(['First chat', 'hello'])
  })

  it('reconnects and receives missed events after sleep, though its socket is half-open', async () => {
    const chat = await (await startService()).openChat('First chat')
    let socketCount = 0
    let isAsleep = false
    function dropFirstSocketFrames(socket) {
      const isFirst = ++socketCount === 1
      socket.connectToServer().onMessage((frame) => {
        if (!(isFirst && isAsleep)) socket.send(frame)
      })
    }
    const owner = await openPage(chat.url(), {
      ...device,
      prepare: (page) => page.routeWebSocket('**/api/events', dropFirstSocketFrames),
    })
    await chat.call('chat_write', { message: 'While awake' })
    await owner.entry('While awake').waitFor()
    await expect.poll(() => socketCount).toBe(1)
    isAsleep = true
    await chat.call('chat_write', { message: 'While asleep' })
    await owner.page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')))
    await owner.entry('While asleep').waitFor()
    expect(await owner.seqs()).toEqual([1, 2, 3])
  })
})

it('keeps the scroll position and a bounded window in a chat of 5,000 code blocks while replies arrive', async () => {
  const chat = await (await startService()).openChat('On it.')
  await sendSteers(chat, 5000, (index) => `Step ${index}\n\n\`\`\`ts\nconst step = ${index}\n\`\`\``)
  const owner = await openPage(chat.url())
  await expect.poll(owner.seqs).toHaveLength(50)
  await owner.page.getByRole('log').evaluate((log) => log.scrollBy(0, -1500))
  await owner.button('Go to the latest message').waitFor()
  const getEntryTop = async () => (await owner.page.locator('[data-seq="4985"]').boundingBox()).y
  const initialTop = await getEntryTop()

  await Promise.all([
    sendSteers(chat, 200, (index) => `Reply ${index}`),
    owner.composer.pressSequentially('still typing here'),
  ])
  await expect.poll(owner.seqs).toHaveLength(150)
  expect([await getEntryTop(), await owner.composer.inputValue()]).toEqual([initialTop, 'still typing here'])
})

it('supports keyboard navigation, and loads more chats on request', async () => {
  const service = await startService()
  for (let index = 0; index < 45; index++) await service.openChat(`Chat ${index}.`)
  const owner = await openPage(`${service.owner().origin}/chats#${service.owner().token}`)
  const { keyboard } = owner.page
  await owner.entry('Chat 44.').waitFor()
  await expect.poll(() => owner.page.title()).toBe('(44) Backchannel')
  await keyboard.press('Alt+ArrowDown')
  await owner.entry('Chat 43.').waitFor()
  await keyboard.press('Control+k')
  await owner.page.getByLabel('Search for').fill('chat 2.')
  await owner.page
    .getByRole('option', { name: /Chat 2\./ })
    .first()
    .waitFor()
  await keyboard.press('Enter')
  await owner.entry('Chat 2.').waitFor()
  await keyboard.type('typed at once')
  expect(await owner.composer.inputValue()).toBe('typed at once')
  await owner.button('Show more').click()
  await owner.row('Chat 0.').waitFor()
  await keyboard.press('Control+/')
  await owner.expectVisibleText('Keyboard shortcuts')
})

it('does not navigate when its chat is deleted elsewhere, so that typing reaches no other agent, and drops its search hits', async () => {
  const service = await startService()
  const otherChat = await service.openChat('Other chat')
  const chat = await service.openChat('Chat to delete')
  const owner = await openPage(chat.url())
  await owner.composer.fill('do not ')
  await chat.act('chat.delete')
  await owner.expectVisibleText('has been deleted')
  await owner.page.keyboard.type('drop the table\n')
  expect(await otherChat.summary()).toMatchObject({ queued: 0, lastSeq: 1, unread: true })

  await owner.button('Search').click()
  await owner.page.getByLabel('Search for').fill('other')
  await expect.poll(() => owner.page.getByRole('dialog').getByRole('option').count()).toBe(2)
  await otherChat.act('chat.delete')
  await expect.poll(() => owner.page.getByRole('dialog').getByRole('option').count()).toBe(0)
})

it('opens the hit for the current query, and leaves newer messages unread', async () => {
  const service = await startService()
  const chat = await service.openChat('First chat')
  await chat.call('chat_write', { message: 'needle' })
  await sendSteers(chat, 300, (index) => `hay ${index}`)
  await chat.call('chat_write', { message: 'Not yet seen.' })
  const owner = await openPage(`${service.owner().origin}/settings#${service.owner().token}`)
  await owner.button('Search').click()
  await owner.page.getByLabel('Search for').fill('seen')
  await owner.page.getByRole('option', { name: /Not yet/ }).waitFor()
  await owner.page.getByLabel('Search for').fill('needle')
  await owner.page.keyboard.press('Enter')
  await expect.poll(owner.seqs).toContain(2)
  await expect.poll(() => owner.page.url()).not.toContain('seq')
  expect((await chat.summary()).unread).toBe(true)
})

it('can be installed without its token, fits a phone, and is signed out by a token rotation', async () => {
  const service = await startService()
  const chat = await service.openChat(`On it. ${'wide'.repeat(200)}`)
  const owner = await openPage(chat.url(), PHONE)
  await owner.composer.tap()
  expect(
    await owner.composer.evaluate((field) => [getComputedStyle(field).fontSize, document.body.scrollWidth]),
  ).toEqual(['16px', 390])
  for (const name of ['Send', 'Stop', 'Chat menu', 'Queue']) {
    const { width, height } = await owner.button(name).boundingBox()
    expect([Math.min(width, height), await owner.isInView(owner.button(name))]).toEqual([44, true])
  }

  const devtools = await owner.page.context().newCDPSession(owner.page)
  const { errors, data } = await devtools.send('Page.getAppManifest')
  expect([errors, JSON.parse(data).display, data.includes(service.owner().token)]).toEqual([[], 'standalone', false])
  for (const { src } of JSON.parse(data).icons)
    expect((await fetch(service.owner().origin + src)).headers.get('content-type')).toBe('image/png')

  const { stdout } = await runBackchannel(service.home, 'token', 'rotate')
  await owner.page.getByLabel('Private link').fill(/http\S+/.exec(stdout)[0])
  await owner.button('Open').click()
  await owner.entry('On it.').waitFor()
})

it('confirms an input-method candidate in every editor without submitting', async () => {
  const chat = await (await startService()).openChat('On it.')
  await chat.queue('later')
  const owner = await openPage(chat.url())
  async function confirmCandidate(field) {
    await field.fill('你好')
    await field.dispatchEvent('keydown', { key: 'Enter', keyCode: 229 })
    await chat.summary()
    expect(await field.isVisible()).toBe(true)
    await owner.page.keyboard.press('Escape')
  }
  await owner.button('Edit').click()
  await confirmCandidate(owner.page.getByLabel('Queued message'))
  await owner.choose('Rename and settings')
  await confirmCandidate(owner.page.getByLabel('Title'))
  expect([await chat.queued(), (await chat.summary()).title]).toEqual([['later'], 'On it.'])
})

it('sends nothing that is typed for a dialog that is still loading', async () => {
  const chat = await (await startService()).openChat('Hello.')
  const chunkGate = Promise.withResolvers()
  const { page, composer, expectVisibleText } = await openPage('about:blank')
  await page.route(/SearchDialog/, (route) => chunkGate.promise.then(() => route.continue()))
  // The blocked chunk can also delay the load event.
  await page.goto(chat.url(), { waitUntil: 'commit' })
  await expectVisibleText('Hello.')
  await composer.press('Control+k')
  await page.keyboard.type('fix\n')
  // A second key press must not open a second dialog.
  await page.keyboard.press('Control+k')
  expect(await page.getByLabel('Search for').count()).toBe(0)
  chunkGate.resolve()
  await page.getByLabel('Search for').press('Escape')
  await expect.poll(() => composer.evaluate((field) => field === document.activeElement)).toBe(true)
  await page.keyboard.type('meant\n')
  await expect.poll(chat.queued).toEqual(['meant'])
})
