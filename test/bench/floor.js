// A message to a waiting agent, compared with minimal Node servers.
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { execa } from 'execa'
import { getMedian, createDataDirectory, postJson, startService } from './harness.js'
import { generateMessageText } from './history.js'

const WAIT = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'wait' } }
const ROUND_COUNT = 25
const WARM_UP_ROUND_COUNT = 10
const MESSAGES_PER_ROUND = 20

export async function startBareServer(kind, waitSeconds, ...file) {
  const script = join(import.meta.dirname, 'bare-server.js')
  const child = execa(process.execPath, [script, kind, waitSeconds, ...file], { reject: false })
  const port = parseInt((await once(child.stdout, 'data'))[0])
  return {
    pid: child.pid,
    wait: () => postJson({ port }, '/', WAIT),
    send: (text) => postJson({ port }, '/send', { text }),
    stop: () => child.kill(),
  }
}

async function startBackchannel() {
  const { act, call, stop } = await startService(createDataDirectory())
  const { chatId } = await call('agent', 'chat_open')
  let lastSeenSeq = 0
  return {
    wait: async () => (lastSeenSeq = (await call('agent', 'chat_await', { seen: lastSeenSeq })).messages[0].seq),
    send: (text) => act('chat.send', { chatId, id: randomUUID(), text, mode: 'steer' }),
    stop,
  }
}

async function timeMessage({ wait, send }) {
  const arrival = wait()
  const text = generateMessageText()
  await sleep(8)
  const start = performance.now()
  const [arrivedAt] = await Promise.all([arrival.then(() => performance.now()), send(text)])
  return arrivedAt - start
}

export async function timeFloor() {
  const createDatabasePath = () => join(createDataDirectory(), 'bare.db')
  const servers = {
    'bare HTTP, storing nothing': await startBareServer('http', 55),
    'bare HTTP, with one synced row': await startBareServer('http', 55, createDatabasePath()),
    'the MCP SDK, with one synced row': await startBareServer('mcp', 55, createDatabasePath()),
    Backchannel: await startBackchannel(),
  }
  const rows = Object.entries(servers).map(([name, server]) => ({ name, server, times: [] }))
  // The SDK is loaded by the first request.
  for (const { server } of rows) await Promise.all([server.wait(), sleep(1000).then(() => server.send('Hello'))])
  for (let round = 0; round < ROUND_COUNT; round++) {
    for (const { server, times } of rows) {
      for (let messageIndex = 0; messageIndex < MESSAGES_PER_ROUND; messageIndex++)
        times.push(await timeMessage(server))
    }
  }
  for (const { server } of rows) await server.stop()
  return Object.fromEntries(
    rows.map(({ name, times }) => [name, getMedian(times.slice(WARM_UP_ROUND_COUNT * MESSAGES_PER_ROUND))]),
  )
}
