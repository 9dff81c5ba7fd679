// The delay until the real Claude Code resumes after a usage limit, and the resource usage of chats that wait for the reset.
import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { createClaudeLimitStep, startScriptedClaude } from '../support/claude.js'
import { createDataDirectory, getMedian, startService } from './harness.js'

const RESET_COUNT = 5
const WAIT_SECONDS = 3
const IDLE_SECONDS = 10
const TIMEOUT_MS = 60_000

export async function timeLimits(chatCount = 1000) {
  const cleanups = []
  const promptTimes = []
  const resetTimes = []
  const claude = await startScriptedClaude(
    async function* () {
      const isLast = promptTimes.push(Date.now()) > RESET_COUNT
      const resetSeconds = Math.ceil(Date.now() / 1000) + (isLast ? 3600 : WAIT_SECONDS)
      resetTimes.push(resetSeconds * 1000)
      yield createClaudeLimitStep(resetSeconds)
    },
    (cleanup) => cleanups.unshift(cleanup),
  )
  const { ANTHROPIC_API_KEY: _, ...env } = claude.env
  const service = await startService(createDataDirectory(), { ...env, CLAUDE_CODE_OAUTH_TOKEN: 'scripted' })
  try {
    const createChat = async () => (await service.act('chat.create', { agent: 'claude' })).chatId
    const sendMessage = (chatId) => service.act('chat.send', { chatId, id: randomUUID(), text: 'Build it.' })
    const chatId = await createChat()
    await sendMessage(chatId)
    const signal = AbortSignal.timeout(TIMEOUT_MS)
    // The chat's jitter is the same for each reset.
    let status
    do status = await sleep(100, undefined, { signal }).then(() => service.act('wake.status', { chatId }))
    while (!(status.until > resetTimes[RESET_COUNT]))
    const jitterMs = status.until - resetTimes[RESET_COUNT]
    const delays = promptTimes.slice(1).map((time, index) => time - resetTimes[index] - jitterMs)

    const chatIds = await Array.fromAsync({ length: chatCount }, createChat)
    const measureSettledCpu = () => sleep(3000).then(() => service.measureCpuPercent(IDLE_SECONDS))
    const idleCpuPercent = await measureSettledCpu()
    for (const id of chatIds) await sendMessage(id)
    const waitingCpuPercent = await measureSettledCpu()
    if (promptTimes.length > RESET_COUNT + 1) throw new Error('A limited agent was prompted before its reset.')
    return {
      "reset plus jitter to the model's request, ms": getMedian(delays),
      [`the slowest of ${RESET_COUNT}, ms`]: Math.max(...delays),
      [`${chatCount} idle chats, % of a core`]: idleCpuPercent,
      [`${chatCount} chats waiting for a reset, % of a core`]: waitingCpuPercent,
    }
  } finally {
    await service.stop()
    for (const cleanup of cleanups) await cleanup()
  }
}
