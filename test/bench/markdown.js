// The main thread's CPU time for showing messages that are hard to parse or lay out.
import { launchChromium } from '../support/chromium.js'
import { buildFallingQuotes, repeatTo } from '../unit/ui/markdown-support.js'
import { getMedian, createDataDirectory, startService } from './harness.js'

const RUN_COUNT = 3
const MESSAGES = {
  'A short message': 'Done.',
  '26 quote lines of falling depth': buildFallingQuotes(26),
  '79 kB of _private_1 *args': repeatTo('_private_1 *args ', 79_000),
  '84 kB of one-line JSON': repeatTo('{"user_id":1,"tags":["a_b","*"],"url":"https://example.com/a"},', 84_000),
  '99 kB of [': repeatTo('[', 99_000),
  '99 kB of list items': repeatTo('- a\n', 99_000),
  '1 MiB of log lines': repeatTo('12:00:00 INFO request_id=1 took 3 ms\n', 2 ** 20),
  '1 MiB without a space': repeatTo('a', 2 ** 20),
}

/** Returns a function that gives the page's CPU time in ms from the start of `action` to the next finished frame. */
export async function createCpuTimer(page) {
  const session = await page.context().newCDPSession(page)
  await session.send('Performance.enable', { timeDomain: 'threadTicks' })
  async function readCpuMs() {
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))))
    const { metrics } = await session.send('Performance.getMetrics')
    return metrics.find(({ name }) => name === 'TaskDuration').value * 1000
  }
  return async (action) => {
    const startMs = await readCpuMs()
    await action()
    return (await readCpuMs()) - startMs
  }
}

async function timeMessage(service, browser, message) {
  const conversation = crypto.randomUUID()
  const { chatId } = await service.call(conversation, 'chat_write', { message: 'Ready.' })
  const page = await browser.newPage()
  await page.goto(service.getAppUrl(`/chats/${chatId}`))
  await page.waitForFunction(() => document.querySelector('article time')?.textContent)
  const measureCpuMs = await createCpuTimer(page)
  const shownMs = await measureCpuMs(async () => {
    await service.call(conversation, 'chat_write', { message })
    await page.waitForFunction(() => document.querySelector('[data-seq="2"]'))
  })
  const unfoldedMs = await measureCpuMs(() => page.evaluate(() => document.querySelector('.fold button')?.click()))
  await page.close()
  return { shownMs, unfoldedMs }
}

export async function timeMarkdown() {
  const service = await startService(createDataDirectory())
  const browser = await launchChromium()
  const rows = {}
  for (const [name, message] of Object.entries(MESSAGES)) {
    const runs = []
    for (let run = 0; run < RUN_COUNT; run++) runs.push(await timeMessage(service, browser, message))
    rows[name] = {
      shown: getMedian(runs.map(({ shownMs }) => shownMs)),
      'after Show all': getMedian(runs.map(({ unfoldedMs }) => unfoldedMs)),
    }
  }
  await browser.close()
  await service.stop()
  return rows
}
