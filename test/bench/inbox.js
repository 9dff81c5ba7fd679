// The time to list the inbox and to open its screen, and the size of both. A tenth of the chats ask a question.
import { randomUUID } from 'node:crypto'
import { launchChromium } from '../support/chromium.js'
import { createDataDirectory, getMedian, measureMedian, startService } from './harness.js'

const RUN_COUNT = 5
const BATCH_SIZE = 50
const VIEWPORTS = { '390x844': { width: 390, height: 844 }, '1280x800': { width: 1280, height: 800 } }

/** Runs in the page. Measures from the click to the frame that shows the rows. */
async function timeOpening() {
  const start = performance.now()
  document.querySelector('nav a[href="/"]').click()
  while (!document.querySelector('[data-inbox-row]')) await new Promise(requestAnimationFrame)
  await new Promise((resolve) => setTimeout(resolve))
  return { ms: performance.now() - start, elementCount: document.querySelectorAll('main *').length }
}

async function addChat(service, index) {
  const call = (name, args) => service.call(`chat-${index}`, name, args)
  const { chatId } = await call('chat_open')
  await service.act('chat.send', { chatId, id: randomUUID(), text: `Task ${index}`, mode: 'steer' })
  await call('chat_read')
  if (index % 10 === 0) return call('chat_write', { message: 'Which color?', options: ['Red', 'Blue'] })
  await call('chat_write', { message: `The report of task ${index}.` })
  if (index % 10 > 1) await call('turn_completed')
}

export async function timeInbox(chatCount = 1000) {
  const service = await startService(createDataDirectory({ agentChat: { maxWaitMs: 1000 } }))
  for (let offset = 0; offset < chatCount; offset += BATCH_SIZE) {
    const length = Math.min(BATCH_SIZE, chatCount - offset)
    await Promise.all(Array.from({ length }, (_, index) => addChat(service, offset + index)))
  }
  const start = performance.now()
  const listing = await service.act('inbox.list')
  const rows = {
    [`inbox.list, first after a start, ${chatCount} chats`]: { time: Math.round(performance.now() - start) },
    'inbox.list': {
      time: await measureMedian(20, () => service.act('inbox.list')),
      kB: Math.round(JSON.stringify(listing).length / 1000),
    },
  }
  const browser = await launchChromium()
  for (const [size, viewport] of Object.entries(VIEWPORTS)) {
    const samples = []
    // Each run has a fresh browser profile, so it includes fetching the code.
    for (let run = 0; run < RUN_COUNT; run++) {
      const page = await browser.newPage({ viewport })
      await page.goto(service.getAppUrl('/chats'))
      await page.getByRole('link', { name: /^Inbox.*to answer/ }).waitFor()
      samples.push(await page.evaluate(timeOpening))
      await page.close()
    }
    rows[`opening the inbox, ${size}`] = {
      time: getMedian(samples.map(({ ms }) => ms)),
      'DOM elements': getMedian(samples.map(({ elementCount }) => elementCount)),
    }
  }
  await browser.close()
  await service.stop()
  return rows
}
