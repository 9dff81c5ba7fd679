// How long an import and a backup take, and how long another chat waits meanwhile.
import { randomBytes, randomInt, randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { formatRecord, START, writeChat } from '../support/codexify-source.js'
import { runCommand, createDataDirectory, startService } from './harness.js'
import { generateMessageText } from './history.js'

/** Half of the messages are in one chat, which also has a message at the limit and a 32 MiB file. */
function generateSource(chats, messages) {
  const source = createDataDirectory()
  const generateHistory = (length) =>
    Array.from({ length }, (_, n) => formatRecord(n % 3 ? 'agent' : 'user', `m${n}`, generateMessageText(), START + n))
  const id = 'a'.repeat(32)
  writeChat(
    source,
    'large',
    [
      ...generateHistory(messages / 2),
      formatRecord('agent', 'long', Array.from({ length: 6000 }, generateMessageText).join('\n').slice(0, 1_000_000)),
    ],
    {
      [`attachments/attachment-${id}.bin`]: randomBytes(32 * 2 ** 20),
      'attachments/messages/m0.json': { text: 'A file', attachment_ids: [id] },
    },
  )
  for (let chatIndex = 1; chatIndex < chats; chatIndex++)
    writeChat(source, `c${chatIndex}`, generateHistory(Math.ceil(messages / 2 / (chats - 1))))
  return source
}

async function timeUnderLoad(work, service) {
  const [start, delays] = [performance.now(), []]
  let isDone = false
  const workPromise = work().finally(() => (isDone = true))
  while (service && !isDone) {
    const requestedAt = performance.now()
    await service.call('other', 'chat_write', { message: 'Still here.', requestId: randomUUID() })
    delays.push(performance.now() - requestedAt)
    await sleep(5)
  }
  await workPromise
  delays.sort((a, b) => a - b)
  const getPercentile = (fraction) => service && Math.round(delays[Math.floor((delays.length - 1) * fraction)])
  return {
    seconds: Number(((performance.now() - start) / 1000).toFixed(1)),
    median: getPercentile(0.5),
    p99: getPercentile(0.99),
    slowest: getPercentile(1),
  }
}

export async function timeImport(messages = 100_000) {
  const [source, home] = [generateSource(20, messages), createDataDirectory()]
  const runImport = (dataDirectory) => () => runCommand(dataDirectory, 'import', 'codexify', source)
  const results = { 'import, service down': await timeUnderLoad(runImport(createDataDirectory())) }
  const service = await startService(home)
  for (let index = 0; index < 300; index++) await service.call('other', 'chat_read')
  results['nothing else'] = await timeUnderLoad(() => sleep(5000), service)
  results['import'] = await timeUnderLoad(runImport(home), service)
  const waitUntilIndexed = async () => {
    while ((await service.act('search.query', { text: 'the' })).isIndexing);
  }
  results['indexing the rest'] = await timeUnderLoad(waitUntilIndexed, service)
  const { chatId } = await service.act('chat.create')
  const chineseText = Array.from({ length: 340_000 }, () => String.fromCodePoint(0x4e00 + randomInt(3000))).join('')
  await service.act('chat.send', { chatId, id: 'long', text: chineseText, mode: 'steer' })
  results['indexing 1 MB of Chinese'] = await timeUnderLoad(waitUntilIndexed, service)
  results['import again'] = await timeUnderLoad(runImport(home), service)
  results['backup'] = await timeUnderLoad(
    () => runCommand(home, 'backup', join(createDataDirectory(), 'backup')),
    service,
  )
  await service.stop()
  return results
}
