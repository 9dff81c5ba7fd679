// 1,000 agents that wait at once: memory, CPU, and how soon a message reaches one. With `minutes`, a soak.
import { randomUUID } from 'node:crypto'
import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { startBareServer } from './floor.js'
import { measureCpuPercent, getMedian, createDataDirectory, startService } from './harness.js'
import { generateMessageText } from './history.js'

const AGENT_COUNT = 1000
/** The default wait. Agents arrive evenly over this long, and each waits again when its own times out. */
const WAIT_SECONDS = 55

async function startAgents(waitSeconds = WAIT_SECONDS) {
  const service = await startService(createDataDirectory({ agentChat: { port: null, maxWaitMs: waitSeconds * 1000 } }))
  const agents = []
  let isStopped = false

  async function runAgentLoop(agent) {
    while (!isStopped) {
      const { messages } = await service.call(agent.name, 'turn_completed', { seen: agent.seen })
      if (messages.length === 0) continue
      agent.seen = messages.at(-1).seq
      agent.heard(performance.now())
      await service.call(agent.name, 'chat_write', { message: generateMessageText(), seen: agent.seen })
    }
  }

  const start = performance.now()
  for (let n = 0; n < AGENT_COUNT; n++) {
    const agent = { name: `c${n}`, seen: 0, chatId: (await service.call(`c${n}`, 'chat_open')).chatId }
    agents.push(agent)
    runAgentLoop(agent).catch((error) => isStopped || Promise.reject(error))
    await sleep(Math.max(0, start + (n * WAIT_SECONDS * 1000) / AGENT_COUNT - performance.now()))
  }

  let agentIndex = 0
  async function timeMessage() {
    const agent = agents[(agentIndex += 7) % AGENT_COUNT]
    const messageReceipt = new Promise((resolve) => (agent.heard = resolve))
    const sentAt = performance.now()
    await service.act('chat.send', { chatId: agent.chatId, id: randomUUID(), text: generateMessageText() })
    return (await messageReceipt) - sentAt
  }
  return {
    service,
    timeMessage,
    end() {
      isStopped = true
      return service.stop()
    },
  }
}

/** The cost of renewing as many waits on a minimal server. */
async function measureBaselineCpu(kind) {
  const { pid, wait, stop } = await startBareServer(kind, WAIT_SECONDS)
  const timer = setInterval(() => wait().catch(() => {}), (WAIT_SECONDS * 1000) / AGENT_COUNT)
  await sleep(2 * WAIT_SECONDS * 1000)
  return measureCpuPercent(pid, WAIT_SECONDS).finally(() => {
    clearInterval(timer)
    stop()
  })
}

async function measureCpuBetweenRenewals() {
  const { service, end } = await startAgents(300)
  await sleep(WAIT_SECONDS * 1000)
  return service.measureCpuPercent(WAIT_SECONDS).finally(end)
}

export async function timeConcurrentAgents() {
  const baselines = Promise.all([measureBaselineCpu('http'), measureBaselineCpu('mcp'), measureCpuBetweenRenewals()])
  const { service, timeMessage, end } = await startAgents()
  await sleep(WAIT_SECONDS * 1000)
  const cpu = await service.measureCpuPercent(WAIT_SECONDS)
  const [bare, sdk, between] = await baselines
  const idleMiB = await service.getResidentMiB()
  const delays = []
  while (delays.length < 1000) delays.push(await sleep(25).then(timeMessage))
  const busyMiB = await service.getResidentMiB()
  await end()
  return {
    'memory while they wait, MiB': Math.round(idleMiB),
    'memory after 1,000 messages, MiB': Math.round(busyMiB),
    'CPU while no wait ends, % of a core': between,
    'CPU while each renews its wait every 55 s': cpu,
    'CPU of a bare HTTP server for those renewals': bare,
    'CPU of a bare MCP SDK server for them': sdk,
    'a message to its agent, median ms': getMedian(delays),
    'a message to its agent, 99th percentile ms': Number(delays.toSorted((a, b) => a - b)[989].toFixed(1)),
  }
}

/** Linux only. The agents get ten messages a second in total, and answer each. */
export async function runSoak(minutes = 20) {
  const { service, timeMessage, end } = await startAgents()
  const samples = {}
  for (let minute = 2; minute <= minutes; minute += 2) {
    for (const until = Date.now() + 120_000; Date.now() < until;) await sleep(100).then(timeMessage)
    samples[`minute ${minute}`] = {
      'memory, MiB': Math.round(await service.getResidentMiB()),
      handles: readdirSync(`/proc/${service.pid}/fd`).length,
      'write-ahead log, KiB': Math.round(statSync(join(service.home, 'backchannel.db-wal')).size / 1024),
    }
  }
  await end()
  return samples
}
