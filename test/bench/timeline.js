// The timeline: the latency of a delta, typing while ten sessions stream, and opening a chat with many items.
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { launchChromium } from '../support/chromium.js'
import { createDataDirectory, getMedian, measureMedian, startService } from './harness.js'
import { timeKeystroke, timeSwitch } from './screens.js'

const SESSION_COUNT = 10
const ENTRY_COUNT = 50
const BATCH_SIZE = 500
const PLUGINS = {
  'timeline-caller': join(import.meta.dirname, '../support/timeline-plugin.js'),
  'timeline-streams': join(import.meta.dirname, 'timeline-streams.js'),
}

const getPercentile95 = (values) => getMedian([values.toSorted((a, b) => a - b)[Math.floor(values.length * 0.95)]])
const summarizeTimes = (label, times) => ({ [label]: getMedian(times), [`${label}, p95`]: getPercentile95(times) })

/** Creates a chat of `ENTRY_COUNT` entries, with `itemCount` items distributed between them. */
async function createChat(service, session, itemCount) {
  const { chatId } = await service.call(session, 'chat_open')
  for (let entryIndex = 0; entryIndex < ENTRY_COUNT; entryIndex++) {
    await service.call(session, 'chat_write', { message: `Entry ${entryIndex}` })
    const calls = Array.from({ length: itemCount / ENTRY_COUNT }, (_, index) => [
      'saveItem',
      {
        id: `${entryIndex} ${index}`,
        kind: 'command',
        title: 'npm test',
        status: 'completed',
        output: 'ok\n'.repeat(50),
      },
    ])
    while (calls.length > 0) await service.act('test.callTimeline', { chatId, calls: calls.splice(0, BATCH_SIZE) })
  }
  return chatId
}

/** Runs in the page: the time from the request that appends `text` to the end of the frame that shows it. */
async function timeDelta({ chatId, text, token }) {
  const start = performance.now()
  void fetch('/api/test.callTimeline', {
    method: 'POST',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: JSON.stringify({ chatId, calls: [['appendOutput', 'reply', ` ${text}`]] }),
  })
  while (!document.querySelector('[role=log]').textContent.includes(text)) await new Promise(requestAnimationFrame)
  await new Promise((resolve) => setTimeout(resolve))
  return performance.now() - start
}

/** Runs in the page: how long a task, such as a keystroke, waits for the main thread after a random delay. */
async function timeInputDelay() {
  const delayMs = Math.ceil(Math.random() * 50)
  const start = performance.now()
  await new Promise((resolve) => setTimeout(resolve, delayMs))
  return Math.max(0, performance.now() - start - delayMs)
}

async function repeatMeasurement(count, measure) {
  const times = []
  for (let index = 0; index < count; index++) times.push(await sleep(30).then(() => measure(index)))
  return times
}

export async function timeTimeline(itemCount = 100_000) {
  const service = await startService(createDataDirectory({ plugins: PLUGINS }))
  const chatIds = []
  for (let index = 0; index < SESSION_COUNT; index++)
    chatIds.push((await service.call(`session ${index}`, 'chat_write', { message: 'On it.' })).chatId)
  const emptyChatId = await createChat(service, 'empty', 0)
  const largeChatId = await createChat(service, 'large', itemCount)
  const deltaChatId = await createChat(service, 'delta', 0)
  await service.act('test.callTimeline', { chatId: deltaChatId, calls: [['saveItem', { id: 'reply', kind: 'text' }]] })

  const browser = await launchChromium()
  const page = await browser.newPage({ viewport: { width: 1280, height: 1200 } })
  const url = service.getAppUrl(`/chats/${deltaChatId}`)
  await page.goto(url)
  await sleep(2000)
  const token = new URL(url).hash.slice(1)
  const timeDeltas = (prefix) =>
    repeatMeasurement(40, (index) =>
      page.evaluate(timeDelta, { chatId: deltaChatId, text: `${prefix}${index}.`, token }),
    )
  const timeAction = (name, input) => measureMedian(40, () => service.act(name, { chatId: largeChatId, ...input }))
  const largeLabel = `${itemCount.toLocaleString('en-US')} items`

  const timeSummary = summarizeTimes('a delta, until it is on screen', await timeDeltas('idle'))
  const switchTimes = await repeatMeasurement(30, (index) =>
    sleep(200).then(() => page.evaluate(timeSwitch, index % 2 ? largeChatId : emptyChatId)),
  )
  timeSummary['opening a chat with no items'] = getMedian(switchTimes.filter((_, index) => index % 2 === 0))
  timeSummary[`opening a chat with ${largeLabel}`] = getMedian(switchTimes.filter((_, index) => index % 2 === 1))
  timeSummary[`timeline.view, ${largeLabel}`] = await timeAction('timeline.view', { fromSeq: 0 })
  timeSummary[`timeline.list, ${largeLabel}`] = await timeAction('timeline.list', { seq: 2 })
  timeSummary[`timeline.get, ${largeLabel}`] = await timeAction('timeline.get', { id: '1 0' })

  await service.act('bench.startStreams', { chatIds })
  await page.evaluate(timeSwitch, deltaChatId)
  await sleep(500)
  Object.assign(timeSummary, summarizeTimes('ten streams: a delta', await timeDeltas('loaded')))
  await page.evaluate(timeSwitch, chatIds[0])
  await page.locator('main textarea').first().focus()
  const keystrokeTimes = await repeatMeasurement(
    100,
    async () => (await page.evaluate(timeInputDelay)) + (await page.evaluate(timeKeystroke)),
  )
  Object.assign(timeSummary, summarizeTimes('ten streams: a keystroke, with its input delay', keystrokeTimes))
  timeSummary['ten streams: service CPU, %'] = await service.measureCpuPercent(3)
  await browser.close()
  await service.stop()
  return timeSummary
}
