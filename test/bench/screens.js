// The app's screens, and the widget.
import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { launchChromium } from '../support/chromium.js'
import { prepareWidgetHost } from '../support/widget-page.js'
import { COMMON_WORD, generateMessageText } from './history.js'
import { getMedian, measureInterleaved } from './harness.js'
import { PICTURE } from './workloads.js'

/** Runs in the page: the time from a click on a chat to the end of the frame that shows its messages. */
export async function timeSwitch(chatId) {
  const link = document.querySelector(`nav a[href="/chats/${chatId}"]`)
  const before = document.querySelector('[role=log]')
  const start = performance.now()
  link.click()
  while (before.isConnected || !document.querySelector('article')) await new Promise(requestAnimationFrame)
  await new Promise((resolve) => setTimeout(resolve))
  return performance.now() - start
}

/** Runs in the page: the script, style and layout work of one keystroke. */
export async function timeKeystroke() {
  const start = performance.now()
  document.execCommand('insertText', false, 'a ')
  await new Promise((resolve) => queueMicrotask(resolve))
  document.body.getBoundingClientRect()
  return performance.now() - start
}

/** Runs in the page: the time from a click, or from typing, to the end of the frame that shows `selector`. */
async function timeStep({ click, label = '', type, selector }) {
  const deadline = performance.now() + 30_000
  async function waitForElement(query, text = '') {
    for (; performance.now() < deadline; await new Promise(requestAnimationFrame)) {
      const element = [...document.querySelectorAll(query)].find(
        (each) => each.textContent.includes(text) && !each.disabled,
      )
      if (element) return element
    }
    throw new Error(`Timed out waiting for "${query}" with the text "${text}".`)
  }
  const target = click && (await waitForElement(click, label))
  const start = performance.now()
  if (type) document.execCommand('insertText', false, type)
  else target.click()
  await waitForElement(selector)
  await new Promise((resolve) => setTimeout(resolve))
  return performance.now() - start
}

const ROUND_COUNT = 5

const createStep = (click, selector, label) => ({ click, selector, label })
const createMenuSteps = (label, selector) => [
  createStep('[aria-label="Chat menu"]', '[role=menu]'),
  createStep('[role=menuitem]', `dialog ${selector}`, label),
]
const STEPS_BUTTON = '[aria-label=Steps] > button'
const STEP_BUTTON = '[aria-label=Steps] > :not(button) button[aria-expanded]'
const SEARCH = createStep('nav [aria-label=Search]', 'dialog input')
const NEW_CHAT = createStep('nav [aria-label="New chat"]', 'dialog select')
const CHANGES = createStep('header button', 'dialog nav button', 'Changes on')

/** The last step of each is what counts. */
const DIALOGS = {
  'the goal editor': createMenuSteps(' goal', 'button'),
  'Goal history': createMenuSteps('Goal history', '.card'),
  Progress: createMenuSteps('Progress', '.card'),
  'Agent and pairing': createMenuSteps('pairing', 'select'),
  'Continue in a new conversation': createMenuSteps('Continue', '.paste'),
  'Chat settings': createMenuSteps('Rename', 'input'),
  Delete: createMenuSteps('Delete', 'button'),
  'the picture viewer': [createStep('figure button', 'dialog img')],
  'Queue a goal': createMenuSteps('Queue a goal', 'button'),
  Usage: [createStep('[aria-label^="Usage:"]', 'dialog h2')],
  Search: [SEARCH],
  'Search, from typing to hits': [SEARCH, { type: COMMON_WORD, selector: 'dialog mark' }],
  'New chat': [NEW_CHAT],
  'Continue a session': [NEW_CHAT, createStep('dialog button', 'dialog section button', 'Continue a session')],
}
const PAGES = {
  Settings: [createStep('nav a[href="/settings"]', '.setting')],
  'Keyboard shortcuts': [createStep('[aria-label="Keyboard shortcuts"]', 'dialog')],
  Devices: [createStep('a[href="/settings/devices"]', '[aria-label="Paired devices"]')],
  'Pair a device': [createStep('main button', 'dialog svg path', 'Pair a device')],
  Inbox: [createStep('nav a[href="/"]', '[data-inbox-row]')],
  Statistics: [createStep('nav a[href="/statistics"]', '.rankings')],
  'Connect an agent': [createStep('nav a[href="/connect"]', 'main .paste')],
}
const REVIEW_DIALOGS = {
  Changes: [CHANGES],
  Commit: [CHANGES, createStep('dialog button', 'dialog textarea', 'Commit')],
  Push: [CHANGES, createStep('dialog button', 'dialog ~ dialog', 'Push')],
  'review comments': [CHANGES, createStep('dialog [aria-haspopup=dialog]', 'dialog ~ dialog', 'comment')],
}

async function closeDialogs(page) {
  while ((await page.locator('dialog[open]').count()) > 0) await page.keyboard.press('Escape')
}

async function* timeEach(page, screens) {
  const times = Object.fromEntries(Object.keys(screens).map((name) => [name, []]))
  for (let round = 0; round < ROUND_COUNT; round++) {
    for (const [name, steps] of Object.entries(screens)) {
      let ms
      for (const each of steps) ms = await sleep(60).then(() => page.evaluate(timeStep, each))
      times[name].push(ms)
      await closeDialogs(page)
      yield
    }
  }
  return Object.fromEntries(Object.entries(times).map(([name, each]) => [`app: ${name}`, getMedian(each)]))
}

/** Opens the steps of a turn, and then the output of its first step. */
async function* timeSteps(page) {
  const [groupTimes, outputTimes] = [[], []]
  for (let round = 0; round < ROUND_COUNT; round++) {
    const group = page.locator('[aria-label=Steps]').first()
    groupTimes.push(await page.evaluate(timeStep, createStep(STEPS_BUTTON, STEP_BUTTON)))
    outputTimes.push(await page.evaluate(timeStep, createStep(STEP_BUTTON, '[aria-label=Output]')))
    await group.getByRole('button').first().click()
    yield
  }
  return { "app: a turn's steps": getMedian(groupTimes), "app: a step's output": getMedian(outputTimes) }
}

/** From the agent's request until its card shows. */
async function timeApproval(page, service, chatId) {
  const [medianMs] = await measureInterleaved(6, [
    async () => {
      for (const { id } of (await service.act('approval.list', { chatId })).approvals)
        await service.act('approval.respond', { id, decision: 'deny' })
      await page.waitForFunction(() => !document.querySelector('[aria-label=Approval]'))
      return async () => {
        await service.act('bench.requestApproval', { chatId })
        await page.waitForFunction(() => document.querySelector('[aria-label=Approval]'))
      }
    },
  ])
  return medianMs
}

/** From handing the widget to its host until a message shows. */
async function timeWidget(browser, service) {
  const _meta = { 'openai/session': 'c0' }
  const { contents } = await service.rpc('resources/read', { uri: 'ui://backchannel/chat.html' })
  const opened = await service.rpc('tools/call', { name: 'chat_open', _meta })
  const page = await browser.newPage()
  await prepareWidgetHost(page, (params) => service.rpc('tools/call', { ...params, _meta }))
  const start = performance.now()
  await page.evaluate((args) => window.hostWidget(...args), [contents[0].text, opened])
  await page.frames()[1].waitForFunction(() => document.querySelector('article'))
  return Math.round(performance.now() - start)
}

/** Yields after each sample, so that several installations can be timed in turns. */
export async function* timeScreens({ service, ids: [chatId, , , , ...others], pairedId, adoptedId, prepareReview }) {
  const attachmentIds = [(await service.upload(chatId, 'picture.png', [PICTURE])).id]
  await service.act('chat.send', { chatId, id: randomUUID(), text: '', mode: 'steer', attachmentIds })
  const browser = await launchChromium()
  // Without a GPU, a spinner in an idle page would take CPU time from the one that is timed.
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, reducedMotion: 'reduce' })
  await page.goto(service.getAppUrl(`/chats/${chatId}`))
  await sleep(2000)
  const bytes = await page.evaluate(() =>
    performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0),
  )

  const dialogs = yield* timeEach(page, DIALOGS)
  await page.locator('[contenteditable=true], main textarea').first().focus()
  const [keystrokes, switches] = [[], []]
  for (let n = 0; n < 60; n++) {
    if (n % 3 === 0) await service.call('c0', 'chat_write', { message: generateMessageText() })
    keystrokes.push(await page.evaluate(timeKeystroke))
    yield
  }
  for (let n = 0; n < 10; n++) {
    // That brings it to the top of the list.
    await service.call(`c${4 + (n % 5)}`, 'chat_write', { message: generateMessageText() })
    switches.push(await sleep(200).then(() => page.evaluate(timeSwitch, others[n % 5])))
    yield
  }
  const steps = yield* timeSteps(page)
  const approval = await timeApproval(page, service, others[4])
  const pages = yield* timeEach(page, PAGES)
  async function openChat(id) {
    await page.goto(service.getAppUrl(`/chats/${id}`))
    await page.locator('article').first().waitFor()
  }
  await openChat(pairedId)
  const wakes = yield* timeEach(page, { 'Wake history': createMenuSteps('Wake history', '.card') })
  await openChat(adoptedId)
  const terminal = yield* timeEach(page, { 'Open in terminal': createMenuSteps('Open in terminal', '.paste') })
  await openChat(await prepareReview())
  await page.getByRole('button', { name: /^Changes on/ }).waitFor()
  const review = yield* timeEach(page, REVIEW_DIALOGS)
  const widget = await timeWidget(browser, service)
  await browser.close()
  return {
    'app: opening a chat, kB': Math.round(bytes / 1000),
    'app: a keystroke while replies arrive': getMedian(keystrokes),
    'app: switching chats': getMedian(switches),
    ...dialogs,
    ...steps,
    'app: an approval, until it shows': approval,
    ...wakes,
    ...terminal,
    ...review,
    ...pages,
    'the widget, until a message shows': widget,
  }
}
