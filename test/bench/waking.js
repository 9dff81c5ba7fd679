// The start latency of a command agent, and the resource usage of idle paired chats.
import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { getMedian, createDataDirectory, startService } from './harness.js'

const IDLE_SECONDS = 20

export async function timeWaking() {
  // `date` prints when it ran, which becomes the chat's latest message.
  const service = await startService(createDataDirectory({ commandAgents: { clock: { start: ['date', '+%s%3N'] } } }))
  const ids = []
  while (ids.length < 1000) ids.push((await service.act('chat.create', { agent: 'clock' })).chatId)

  const delays = []
  for (const chatId of ids.slice(0, 30)) {
    await sleep(100)
    const sentAt = Date.now()
    await service.act('chat.send', { chatId, id: randomUUID(), text: 'What time is it?' })
    let reply
    while (!reply)
      reply = await sleep(50).then(async () => (await service.act('chat.messages', { chatId })).messages[1])
    delays.push(Number(reply.text) - sentAt)
  }
  await sleep(3000)
  const cpu = await service.measureCpuPercent(IDLE_SECONDS)
  await service.stop()
  return {
    'a message to its process, among 1,000 paired chats, ms': getMedian(delays),
    'the slowest of 30, ms': Math.max(...delays),
    '1,000 idle paired chats, % of a core': cpu,
  }
}
