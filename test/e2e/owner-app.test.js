import { once } from 'node:events'
import { createServer, request } from 'node:http'
import { describe, expect, it, onTestFinished } from 'vitest'
import { DESKTOP, PHONE, useBrowser } from '../support/browser.js'
import { OTHER_HOST } from '../support/chromium.js'
import { startBuiltService } from '../support/built.js'
import { getTexts } from '../support/clients.js'
import { startService } from '../support/service.js'

const openPage = useBrowser()

async function openWorkingChat(options, start = startService) {
  const service = await start()
  const chat = await service.openChat('On it.')
  const owner = await openPage(chat.url(), options)
  await owner.entry('On it.').waitFor()
  return { service, chat, owner }
}

/** On a phone the queue's items are in a sheet. */
async function showQueueItems({ page, queue }) {
  if (page.viewportSize().width <= 600) await queue.getByRole('button', { name: /^Queued/ }).click()
}

describe('signing in', () => {
  it('removes the token from the URL, and stays signed in', async () => {
    const { owner } = await openWorkingChat()
    expect(owner.page.url()).not.toContain('#')
    await owner.page.reload()
    await owner.entry('On it.').waitFor()
  })

  it('reports an invalid link, and accepts a valid one that is pasted', async () => {
    const service = await startService()
    const owner = await openPage(`${service.owner().origin}/#wrong`)
    await owner.expectVisibleText('That link is not valid')
    await owner.page.getByLabel('Private link').fill(` ${service.owner().origin}/#${service.owner().token} `)
    await owner.button('Open').click()
    await owner.page.getByRole('button', { name: 'Other' }).click()
    await owner.expectVisibleText(service.agent().token)
    expect(await owner.page.getByRole('heading', { level: 1 }).innerText()).toBe('Connect an agent')
  })

  it('reports that a chat does not exist', async () => {
    const { owner: endpoint } = await startService()
    const owner = await openPage(`${endpoint().origin}/chats/nope#${endpoint().token}`)
    await owner.expectVisibleText('There is no chat')
    expect(await owner.composer.count()).toBe(0)
  })
})

describe('the composer', () => {
  it.each([
    ['queue', 'Control+Enter', 'Enter'],
    ['queue', 'Meta+Enter', 'Enter'],
    ['steer', 'Enter', 'Control+Enter'],
  ])('in mode %s steers on %s and queues on %s', async (defaultMessageMode, steerKey, queueKey) => {
    const { chat, owner } = await openWorkingChat(DESKTOP, () =>
      startService({ config: { agentChat: { defaultMessageMode } } }),
    )
    await owner.type('later', queueKey)
    await owner.type('one', 'Shift+Enter')
    await owner.composer.pressSequentially('two')
    await owner.composer.press(steerKey)
    await owner
      .entry('two')
      .getByRole('img', { name: /^Saved/ })
      .waitFor()
    expect(getTexts(await chat.call('chat_read'))).toEqual(['one\ntwo'])
    expect(await chat.queued()).toEqual(['later'])
  })

  it.each(['Enter', 'Control+Enter'])('answers a waiting agent directly on %s', async (key) => {
    const { chat, owner } = await openWorkingChat()
    const { result } = await chat.listen('chat_await')
    await owner.expectVisibleText('Waiting for your answer')
    await owner.type('yes', key)
    expect(getTexts(await result)).toEqual(['yes'])
  })

  it('does not send on the Return that confirms an input-method candidate', async () => {
    const { owner } = await openWorkingChat()
    await owner.composer.fill('你好')
    await owner.composer.dispatchEvent('keydown', { key: 'Enter', keyCode: 229 })
    await owner.composer.dispatchEvent('keydown', { key: 'Enter', isComposing: true })
    expect(await owner.composer.inputValue()).toBe('你好')
  })

  it('keeps a message that is too large', async () => {
    const { owner } = await openWorkingChat()
    await owner.type('é '.repeat(350_000))
    await owner.expectVisibleText('over the limit of 1 MiB')
    expect(await owner.composer.inputValue()).toHaveLength(700_000)
  })

  it('keeps one message when the response to a send is lost and the service restarts', async () => {
    const { service, chat, owner } = await openWorkingChat(DESKTOP, startBuiltService)
    await owner.page.routeWebSocket('**/api/events', () => {})
    await owner.page.route('**/api/events.poll', () => {})
    await owner.page.reload()
    let attemptCount = 0
    await owner.page.route('**/api/chat.send', async (route) => {
      if (++attemptCount > 1) return route.continue()
      await route.fetch()
      await service.stop('SIGKILL')
      await service.start()
      await route.abort()
    })
    const responsePromise = owner.page.waitForResponse('**/api/chat.send')
    await owner.type('hello', 'Control+Enter')
    await responsePromise
    expect(attemptCount).toBe(2)
    expect(getTexts(await chat.act('chat.messages'))).toEqual(['On it.', 'hello'])
  })
})

describe.each([
  ['desktop', DESKTOP],
  ['phone', PHONE],
])('on a %s', (_, device) => {
  it('edits, reorders, trashes and steers queued messages', async () => {
    const { chat, owner } = await openWorkingChat(device)
    for (const text of ['first', 'second', 'third', 'fourth']) await owner.type(text)
    await showQueueItems(owner)
    await owner.button('Move up', owner.queueItem('fourth')).click()
    await expect.poll(owner.queued).toEqual(['first', 'second', 'fourth', 'third'])
    await owner.button('Trash', owner.queueItem('second')).click()
    await expect.poll(owner.queued).toEqual(['first', 'fourth', 'third'])
    await owner.button('Edit', owner.queueItem('first')).click()
    await owner.page.getByLabel('Queued message').fill('first, edited')
    await owner.button('Save').click()
    await owner.button('Steer', owner.queueItem('third')).click()
    await expect.poll(owner.queued).toEqual(['first, edited', 'fourth'])
    expect(getTexts(await chat.call('chat_read'))).toEqual(['third'])
    expect(await owner.composer.inputValue()).toBe('')
  })

  it('answers a question with one tap, once', async () => {
    const { chat, owner } = await openWorkingChat(device)
    await chat.call('chat_write', { message: 'Ship it?', options: ['Yes', 'Not yet'] })
    await owner.button('Not yet').click()
    expect(getTexts(await chat.call('chat_await'))).toEqual(['Not yet'])
    await expect.poll(() => owner.button('Yes').isDisabled()).toBe(true)
  })

  it('stops the agent and resumes it', async () => {
    const { chat, owner } = await openWorkingChat(device)
    await owner.type('next')
    await expect.poll(chat.queued).toEqual(['next'])
    await owner.button('Stop').click()
    await owner.expectVisibleText('held by Stop')
    expect(await chat.call('turn_completed')).toMatchObject({ status: 'stopped' })
    await owner.button('Resume').click()
    await owner.entry('next').waitFor()
  })
})

describe('the queue', () => {
  it('removes one message on a double click, and restores it on Undo', async () => {
    const { chat, owner } = await openWorkingChat()
    for (const text of ['first', 'second', 'third']) await chat.queue(text)
    await owner.button('Trash', owner.queueItem('third')).dblclick({ delay: 150 })
    await owner.button('Undo').waitFor()
    expect(await chat.queued()).toEqual(['first', 'second'])
    await owner.button('Undo').click()
    await expect.poll(chat.queued).toEqual(['first', 'second', 'third'])
  })

  it('keeps Send visible on a phone with its keyboard open', async () => {
    const { chat, owner } = await openWorkingChat({ ...PHONE, viewport: { width: 390, height: 450 } })
    for (let index = 0; index < 12; index++) await chat.queue('task')
    await chat.act('chat.stop')
    await owner.composer.fill('line\n'.repeat(20))
    await owner.expectVisibleText('held by Stop')
    const { y, height } = await owner.button('Send').boundingBox()
    expect(y + height).toBeLessThanOrEqual(450)
  })

  it('reorders by dragging', async () => {
    const { chat, owner } = await openWorkingChat()
    for (const text of ['first', 'second', 'third']) await chat.queue(text)
    await owner.queueItem('first').dragTo(owner.queueItem('third'))
    await expect.poll(chat.queued).toEqual(['second', 'third', 'first'])
  })

  it('shows Save while a long queued message is edited on a small phone', async () => {
    const { chat, owner } = await openWorkingChat({ ...PHONE, viewport: { width: 320, height: 568 } })
    for (const text of ['first', 'second '.repeat(100), 'third']) await chat.queue(text)
    await showQueueItems(owner)
    await owner.button('Edit', owner.queueItem('second')).click()
    const isOnTop = (button) => {
      const { x, y, width, height } = button.getBoundingClientRect()
      return document.elementFromPoint(x + width / 2, y + height - 2) === button
    }
    await expect.poll(() => owner.button('Save').evaluate(isOnTop)).toBe(true)
  })

  it('keeps an edit as a draft when its message is released meanwhile', async () => {
    const { chat, owner } = await openWorkingChat()
    for (const text of ['first', 'second']) await chat.queue(text)
    await owner.composer.fill('half a thought')
    await owner.button('Edit', owner.queueItem('first')).click()
    await owner.page.getByLabel('Queued message').fill('first, but better')
    expect(getTexts(await chat.call('turn_completed'))).toEqual(['first'])
    await owner.expectVisibleText('already gone to the agent. Your edit is kept as a draft')
    expect(await owner.composer.inputValue()).toBe('half a thought\n\nfirst, but better')
    expect(await chat.queued()).toEqual(['second'])
  })

  it('sends a slow message to the chat in which it was written', async () => {
    const { service, chat, owner } = await openWorkingChat()
    const otherChat = await service.openChat('Other chat')
    let stalledRoute
    await owner.page.route('**/api/chat.send', (route) => (stalledRoute = route))
    await owner.type('for the first')
    await owner.page.getByRole('link', { name: /Other chat/ }).click()
    await owner.entry('Other chat').waitFor()
    await stalledRoute.continue()
    await expect.poll(chat.queued).toEqual(['for the first'])
    expect(await otherChat.queued()).toEqual([])
    expect(await owner.queue.count()).toBe(0)

    await chat.call('turn_completed')
    await owner.page.getByRole('link', { name: /for the first/ }).click()
    await owner.entry('for the first').waitFor()
    expect(await owner.queue.count()).toBe(0)
  })

  it('reports that it is blocked by a silent agent', async () => {
    const agentChat = { awayAfterSeconds: 1, offlineAfterSeconds: 2, automation: { idleAfterSeconds: 1 } }
    const { owner } = await openWorkingChat(DESKTOP, () => startBuiltService({ agentChat }))
    await owner.type('anyone there?')
    await owner.expectVisibleText('the agent is silent and cannot be woken')
    await owner.expectVisibleText('Offline · last seen')
    expect(await owner.button('Steer', owner.queueItem('anyone')).count()).toBe(1)
  })
})

describe('the transcript', () => {
  it('runs and fetches nothing that an agent writes', async () => {
    const { service, chat, owner } = await openWorkingChat()
    const requestedUrls = []
    owner.page.on('request', (pageRequest) => requestedUrls.push(pageRequest.url()))
    const pixelUrl = `${service.agent().origin}/pixel.png`
    const tags = `<img src=x onerror="window.ran = 1"> <script>window.ran = 1</script>`
    await chat.call('chat_write', {
      message: `${tags}\n\n[a](javascript:window.ran=1) <javascript:window.ran=1> ![chart](${pixelUrl})`,
    })
    await chat.call('chat_write', { message: 'Pick', options: [tags] })
    await owner.entry('Pick').waitFor()

    const log = owner.page.getByRole('log')
    expect(await owner.entry('chart').innerText()).toContain(tags)
    expect(await log.locator('img, script').count()).toBe(0)
    expect(await log.locator('a').evaluateAll((links) => links.map(({ href }) => href))).toEqual([pixelUrl])
    expect(await owner.page.evaluate(() => window.ran)).toBeUndefined()
    expect(requestedUrls.filter((url) => !/\/(api|assets)\/|icon/.test(url))).toEqual([])
  })

  it('keeps line breaks, indentation and the numbers of a list', async () => {
    const { chat, owner } = await openWorkingChat()
    await chat.steer('def f():\n    return 1\n\n1. yes\n3. no\n   really')
    const entry = owner.entry('def f')
    expect([await entry.locator('p').innerText(), await entry.locator('li[value="3"]').innerText()]).toEqual([
      'def f():\n    return 1',
      'no\nreally',
    ])
  })

  it('renders Markdown', async () => {
    const { chat, owner } = await openWorkingChat()
    await chat.call('chat_write', {
      message: '## Plan\n- [x] **bold**\n\n| a |\n|---|\n| `b` |\n\n```\nif (a < b) {}\n```',
    })
    const entry = owner.entry('Plan')
    await entry.waitFor()
    const textPromises = ['h2', 'li strong', 'td code', 'pre'].map((selector) => entry.locator(selector).innerText())
    expect(await Promise.all(textPromises)).toEqual(['Plan', 'bold', 'b', 'if (a < b) {}'])
    expect(await entry.getByRole('checkbox').isChecked()).toBe(true)
  })

  it('works behind a proxy with another host name, plain HTTP and no WebSocket', async () => {
    const service = await startService({ config: { allowedHosts: [OTHER_HOST] } })
    const proxy = createServer((incoming, outgoing) => {
      const headers = { ...incoming.headers, connection: 'close' }
      const options = {
        host: '127.0.0.1',
        port: service.owner().port,
        path: incoming.url,
        method: incoming.method,
        headers,
      }
      const proxyRequest = request(options, (response) =>
        response.pipe(outgoing.writeHead(response.statusCode, response.headers)),
      )
      incoming.pipe(proxyRequest.on('error', () => outgoing.destroy()))
    })
    await once(proxy.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => proxy.close().closeAllConnections())

    const chat = await service.openChat('On it.')
    const owner = await openPage(`http://${OTHER_HOST}:${proxy.address().port}/#${service.owner().token}`)
    await owner.type('through the proxy', 'Control+Enter')
    expect(getTexts(await chat.call('chat_await'))).toEqual(['through the proxy'])
    await chat.call('chat_write', { message: 'Heard you.' })
    await owner.entry('Heard you.').hover()
    await owner.button('Copy message', owner.entry('Heard you.')).click()
    await owner.button('Copied').waitFor()
    await owner.composer.press('Control+V')
    expect(await owner.composer.inputValue()).toBe('Heard you.')
    expect(await owner.page.evaluate(() => isSecureContext)).toBe(false)
  })
})
