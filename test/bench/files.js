import { randomBytes, randomUUID } from 'node:crypto'
import sharp from 'sharp'
import { launchChromium } from '../support/chromium.js'
import { measureMedian, getMedian, createDataDirectory, startService } from './harness.js'
import { generateMessageText } from './history.js'

const createPhoto = (width, height) =>
  sharp({ create: { width, height, channels: 3, background: 'gray', noise: { type: 'gaussian' } } })
    .blur(2)
    .jpeg()
    .toBuffer()

async function timeLargeUpload(service, chatId) {
  const megabyte = randomBytes(2 ** 20)
  await service.upload(chatId, 'warm-up', [megabyte])
  const initialMiB = await service.getResidentMiB()
  const [memory, delays] = [[initialMiB], []]
  let isDone = false
  const upload = service.upload(chatId, 'large', Array(128).fill(megabyte)).finally(() => (isDone = true))
  const sampleMemory = async () => isDone || (memory.push(await service.getResidentMiB()), sampleMemory())
  const memorySampling = sampleMemory()
  while (!isDone) {
    const start = performance.now()
    await service.call('text', 'chat_read')
    delays.push(performance.now() - start)
  }
  await Promise.all([upload, memorySampling])
  return {
    'a 128 MiB upload: added memory, MiB': Math.round(Math.max(...memory) - initialMiB),
    "a 128 MiB upload: another chat's slowest call": Math.round(Math.max(...delays)),
  }
}

/** From navigation to the first frame that has messages, in a fresh profile. */
async function timeOpening(browser, url) {
  const page = await browser.newPage()
  await page.addInitScript(async () => {
    while (!document.querySelector('article')) await new Promise(requestAnimationFrame)
    window.shownAt = performance.now()
  })
  await page.goto(url)
  const ms = await (await page.waitForFunction(() => window.shownAt)).jsonValue()
  await page.close()
  return ms
}

export async function timeFiles() {
  const service = await startService(createDataDirectory())
  const [{ chatId: text }, { chatId: images }] = [
    await service.call('text', 'chat_open'),
    await service.call('images', 'chat_open'),
  ]
  const send = (chatId, ...attachmentIds) =>
    service.act('chat.send', { chatId, id: randomUUID(), text: generateMessageText(), mode: 'steer', attachmentIds })
  for (let index = 0; index < 300; index++) await service.call('text', 'chat_read')
  const results = await timeLargeUpload(service, images)

  const [small, large] = [await createPhoto(1280, 800), await createPhoto(4000, 3000)]
  let attachmentId
  results['uploading a 12-megapixel photo'] = await measureMedian(
    6,
    async () => (attachmentId = (await service.upload(images, 'a', [large])).id),
  )
  await send(images, attachmentId)
  results['chat_get_attachment of it'] = await measureMedian(6, () =>
    service.call('images', 'chat_get_attachment', { attachmentId }),
  )
  for (let index = 0; index < 200; index++) {
    await send(text)
    await send(images, (await service.upload(images, 'a', [small])).id)
  }

  const browser = await launchChromium()
  const times = { [text]: [], [images]: [] }
  for (let index = 0; index < 9; index++)
    for (const id of [text, images]) times[id].push(await timeOpening(browser, service.getAppUrl(`/chats/${id}`)))
  await Promise.all([browser.close(), service.stop()])
  return {
    ...results,
    'app: opening a chat of 200 texts': getMedian(times[text]),
    'app: opening a chat of 200 images': getMedian(times[images]),
  }
}
