// Operations on inputs near their limits, which the generated history of `sizes` does not have.
import { randomUUID } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { execa } from 'execa'
import { launchChromium } from '../support/chromium.js'
import { repeatTo } from '../unit/ui/markdown-support.js'
import {
  createDataDirectory,
  getMedian,
  measureInterleaved,
  measureMedian,
  measureSlowestCall,
  runCommand,
  startService,
} from './harness.js'
import { generateMessageText } from './history.js'
import { createCpuTimer } from './markdown.js'

const FILES_PER_MESSAGE = 10
const UPSTREAM = join(import.meta.dirname, 'large-result-server.js')

const generateText = (length) => repeatTo(Array.from({ length: 50 }, generateMessageText).join('\n'), length)

async function timeQueue(service) {
  const { chatId } = await service.call('queue', 'chat_open')
  await service.act('chat.stop', { chatId })
  const ids = Array.from({ length: 500 }, () => randomUUID())
  for (const id of ids) await service.act('chat.send', { chatId, id, text: generateText(200_000), mode: 'queue' })
  return {
    'a queue of 500 messages of 200 kB: moving the first to the end': await measureMedian(10, (index) =>
      service.act('queue.move', { chatId, id: ids[index] }),
    ),
    'that queue: chat.view': await measureMedian(10, () => service.act('chat.view', { chatId })),
  }
}

async function timeAttachmentSearch(service) {
  const { chatId } = await service.call('files', 'chat_open')
  const uploadFile = async () => (await service.upload(chatId, 'notes.txt', [generateText(10_000)])).id
  for (let count = 0; count < 2000; count += FILES_PER_MESSAGE) {
    const attachmentIds = await Promise.all(Array.from({ length: FILES_PER_MESSAGE }, uploadFile))
    await service.act('chat.send', { chatId, id: randomUUID(), text: '', mode: 'steer', attachmentIds })
  }
  const searchFiles = () => service.call('files', 'chat_search_attachments', { query: 'absent' })
  await service.call('bystander', 'chat_open')
  return {
    'searching 2,000 attachments of 10 kB, with no match': await measureMedian(4, searchFiles),
    "that search: another chat's slowest call": await measureSlowestCall(service, searchFiles),
  }
}

async function timeJsonChat(service) {
  const record = '{"user_id":1,"tags":["a_b","*"],"url":"https://example.com/a"},'
  async function createChat(conversation, message) {
    for (let index = 0; index < 50; index++)
      await service.call(conversation, 'chat_write', { message: `${index} ${message}` })
    return (await service.call(conversation, 'chat_open')).chatId
  }
  const chatIds = {
    'opening a chat of fifty 11 kB JSON messages, page CPU': await createChat('json', repeatTo(record, 11_000)),
    'opening a chat of fifty short messages, page CPU': await createChat('short', 'Done.'),
  }
  const { chatId: emptyChatId } = await service.call('empty', 'chat_open')
  await using browser = await launchChromium()
  async function timeOpening(chatId) {
    await using page = await browser.newPage()
    await page.goto(service.getAppUrl(`/chats/${emptyChatId}`))
    const link = await page.waitForSelector(`nav a[href="/chats/${chatId}"]`)
    await sleep(500)
    const measureCpuMs = await createCpuTimer(page)
    return await measureCpuMs(async () => {
      await link.evaluate((element) => element.click())
      await page.waitForFunction(() => document.querySelector('[data-seq="50"]'))
      await sleep(500)
    })
  }
  const rows = {}
  for (const [label, chatId] of Object.entries(chatIds))
    rows[label] = getMedian(await Array.fromAsync({ length: 3 }, () => timeOpening(chatId)))
  return rows
}

/** Linux only. */
async function measureBridgedResult(service) {
  const readPeakMiB = () => Math.round(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${service.pid}/status`))[1] / 1024)
  while ((await service.act('bridge.status')).servers[0].tools.length === 0) await sleep(50)
  await service.call('bridge', 'chat_open')
  await service.call('bridge', 'large__read_log', { length: 100 })
  const peakBefore = readPeakMiB()
  const startTime = performance.now()
  await service.call('bridge', 'large__read_log', { length: 30_000_000 })
  return {
    'a 30 MB bridged result': Math.round(performance.now() - startTime),
    'that result: peak memory before, MiB': peakBefore,
    'that result: peak memory, MiB': readPeakMiB(),
  }
}

async function timeSendCommand(service) {
  const { chatId } = await service.call('send', 'chat_open')
  const [sendMs, nodeMs] = await measureInterleaved(10, [
    () => () => runCommand(service.home, 'send', '--chat', chatId, 'Hello'),
    () => () => execa(process.execPath, ['-e', 'require("node:http")']),
  ])
  return { 'backchannel send': sendMs, 'its floor: Node loading node:http': nodeMs }
}

const CASES = [
  [timeQueue],
  [timeAttachmentSearch],
  [timeJsonChat],
  [measureBridgedResult, { mcpServers: { large: { command: process.execPath, args: [UPSTREAM] } } }],
  [timeSendCommand],
]

/** `caseNumber`, from 1, selects one of `CASES`. Each has a service of its own. */
export async function timeLargeInputs(caseNumber) {
  const rows = {}
  for (const [measure, config] of caseNumber ? [CASES[caseNumber - 1]] : CASES) {
    const service = await startService(createDataDirectory(config))
    Object.assign(rows, await measure(service).finally(service.stop))
  }
  return rows
}
