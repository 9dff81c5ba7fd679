// Set `KILLS=200` for the full run.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { createClients, getTexts } from '../../kit/clients.ts'
import { startBuiltService } from '../../support/built.js'
import { createCommandAgent } from '../../support/commands.js'
import { withFreePorts, writeTestFile } from '../../support/directories.js'
import { createAuthHeader, readFilesRecursively } from './support.js'

const KILL_COUNT = Number(process.env.KILLS ?? 20)
const MAX_QUEUE_LENGTH = 100

/** Runs request loops. Each request is retried unchanged until the service responds. */
function createLoad() {
  const loops = []
  let isStopped = false
  const load = {
    serviceReady: Promise.resolve(),
    responseCount: 0,
    retryCount: 0,
    async retryUntilConfirmed(sendRequest) {
      for (; ; load.retryCount++) {
        const { serviceReady } = load
        await serviceReady
        try {
          const response = await sendRequest()
          if (response.error) throw Object.assign(new Error(response.error.message), response.error)
          load.responseCount++
          return response
        } catch (error) {
          // A failure is expected only if the service was killed during the request.
          if (load.serviceReady === serviceReady) throw error
        }
      }
    },
    startLoop(delayMs, runStep) {
      const runLoop = async () => {
        for (let index = 0; !isStopped; index++) await runStep(index).then(() => sleep(delayMs))
      }
      loops.push(
        runLoop().catch((error) => {
          isStopped = true
          load.failure ??= error
        }),
      )
    },
    async end() {
      isStopped = true
      await Promise.all(loops)
      if (load.failure) throw load.failure
    },
  }
  return load
}

async function listAllPages(chat, action, key, getSequenceNumber) {
  const items = []
  for (let beforeSeq; ; beforeSeq = Math.min(...items.map(getSequenceNumber))) {
    const page = (await chat.act(action, { before: beforeSeq }))[key]
    if (page.length === 0) return items.sort((a, b) => getSequenceNumber(a) - getSequenceNumber(b))
    items.push(...page)
  }
}
const loadTranscript = (chat) => listAllPages(chat, 'chat.messages', 'messages', ({ seq }) => seq)
const listTextsByRole = (role, messages) => getTexts({ messages: messages.filter((message) => message.role === role) })

/** The owner steers, and an agent waits and answers. */
function startConversationLoad({ retryUntilConfirmed, startLoop }, chat) {
  const sentMessages = []
  const receivedTexts = []
  const unansweredTexts = []
  let lastSeenSeq = 0
  async function callTool(tool, args) {
    const { messages, unconfirmed = [] } = await retryUntilConfirmed(() =>
      chat.call(tool, { ...args, seen: lastSeenSeq }),
    )
    // A message whose delivery was interrupted by three consecutive kills arrives as a preview.
    const missedMessages = unconfirmed
      .filter(({ seq }) => seq > lastSeenSeq)
      .map(({ seq, preview }) => ({ seq, text: preview }))
    for (const { seq, text } of [...missedMessages, ...messages]) {
      for (const targetArray of [receivedTexts, unansweredTexts]) targetArray.push(text)
      lastSeenSeq = seq
    }
  }
  function replyOrWait() {
    const text = unansweredTexts.shift()
    return text ? callTool('chat_write', { message: `Re ${text}`, requestId: text }) : callTool('turn_completed')
  }
  startLoop(60, async (index) => {
    await retryUntilConfirmed(() => chat.steer(`request ${index}`, `m${index}`))
    sentMessages.push(`request ${index}`)
  })
  startLoop(0, replyOrWait)

  return async () => {
    while (unansweredTexts.length > 0 || receivedTexts.at(-1) !== sentMessages.at(-1)) await replyOrWait()
    const messages = await loadTranscript(chat)
    expect(receivedTexts).toEqual(sentMessages)
    expect(listTextsByRole('user', messages)).toEqual(sentMessages)
    expect(listTextsByRole('agent', messages)).toEqual(sentMessages.map((text) => `Re ${text}`))
    return { messages: messages.length }
  }
}

/** A paused goal holds the queue, while both are edited and the agent requests the next message. */
function startHeldQueueLoad({ retryUntilConfirmed, startLoop }, chat) {
  const queue = []
  const goals = ['goal']
  let editCount = 0
  startLoop(15, async (index) => {
    const id = `q${index}`
    await retryUntilConfirmed(() => chat.queue(`private ${index}`, id))
    const { revision } = await retryUntilConfirmed(() => chat.act('queue.get', { id }))
    await retryUntilConfirmed(() =>
      chat.act('queue.edit', { id, text: `private ${index}, edited`, expectedRevision: revision }),
    )
    queue.push(`private ${index}, edited`)
    editCount++
    if (queue.length <= MAX_QUEUE_LENGTH) return
    await retryUntilConfirmed(() => chat.act('queue.remove', { id: `q${index - MAX_QUEUE_LENGTH}` }))
    queue.shift()
  })
  startLoop(30, async (index) => {
    await retryUntilConfirmed(() => chat.act('goal.set', { markdown: `goal ${index}` }))
    goals.push(`goal ${index}`)
  })
  startLoop(30, async () =>
    expect(JSON.stringify(await retryUntilConfirmed(() => chat.call('turn_completed')))).not.toContain('private'),
  )

  return async () => {
    expect(await chat.queued()).toEqual(queue)
    expect(await chat.texts()).toEqual([])
    const history = await listAllPages(chat, 'goal.history', 'revisions', ({ revision }) => revision)
    expect(history.map(({ markdown }) => markdown)).toEqual(goals)
    return { editCount, goals: goals.length }
  }
}

function startUploadLoad({ retryUntilConfirmed, startLoop }, chat, service) {
  const createFileContent = (index) => `file ${index}\n`.repeat(5000)
  let uploadCount = 0
  startLoop(40, async (index) => {
    const { id } = await retryUntilConfirmed(async () => {
      const { origin, token } = service.owner()
      const url = `${origin}/api/files?chatId=${chat.chatId}&name=${index}.txt&key=${index}`
      return (
        await fetch(url, { method: 'POST', headers: createAuthHeader(token), body: createFileContent(index) })
      ).json()
    })
    await retryUntilConfirmed(() =>
      chat.act('chat.send', { id: `f${index}`, text: `file ${index}`, mode: 'steer', attachmentIds: [id] }),
    )
    uploadCount++
  })

  return async () => {
    const messages = await loadTranscript(chat)
    expect(messages).toHaveLength(uploadCount)
    for (const [index, { attachments }] of messages.entries()) {
      expect(await (await fetch(service.owner().origin + attachments[0].url)).text()).toBe(createFileContent(index))
    }
    expect(Object.keys(readFilesRecursively(join(service.home, 'chats', chat.chatId, 'attachments')))).toHaveLength(
      uploadCount,
    )
    expect(readFilesRecursively(join(service.home, 'uploads'))).toEqual({})
    return { files: uploadCount }
  }
}

/** Each message starts a program. */
function startWakeLoad({ retryUntilConfirmed, startLoop }, chat, agent) {
  const sentMessages = []
  const observedWakes = new Map()
  startLoop(200, async (index) => {
    await retryUntilConfirmed(() => chat.steer(`say job-${index}-done`, `w${index}`))
    sentMessages.push(`say job-${index}-done`)
    for (const { number, at, state } of (await retryUntilConfirmed(() => chat.act('wake.history'))).wakes) {
      const isOpen = state === 'preparing' || state === 'sending'
      if (!observedWakes.get(number)?.state) observedWakes.set(number, isOpen ? { number, at } : { number, at, state })
    }
  })

  return async () => {
    const loadWakeHistory = () => listAllPages(chat, 'wake.history', 'wakes', ({ number }) => number)
    const listDeliveredSeqs = async () =>
      (await loadWakeHistory())
        .filter(({ state }) => state === 'accepted' || state === 'uncertain')
        .flatMap(({ seqs }) => seqs)
    const messages = (await loadTranscript(chat)).filter(({ role }) => role === 'user')
    expect(getTexts({ messages })).toEqual(sentMessages)
    await expect.poll(listDeliveredSeqs, { interval: 200 }).toEqual(messages.map(({ seq }) => seq))
    const records = await loadWakeHistory()
    for (const wake of observedWakes.values()) expect(records[wake.number - 1]).toMatchObject(wake)
    const promptedTexts = agent.runs().flatMap(({ prompt }) => prompt.match(/^say job-.*/gm) ?? [])
    expect(promptedTexts.length).toBeGreaterThan(0)
    expect(promptedTexts).toEqual([...new Set(promptedTexts)])
    return { wakes: records.length }
  }
}

it(`loses, duplicates and leaks no message in ${KILL_COUNT} kills`, { timeout: KILL_COUNT * 45_000 }, async () => {
  const agent = createCommandAgent()
  const config = { ...agent.config, agentChat: { maxWaitMs: 1000, automation: { idleAfterSeconds: 1 } } }
  const service = await startBuiltService(config)
  const clients = createClients(service.home)
  const conversationChat = await clients.openChat()
  const heldChat = await clients.openChat()
  const uploadChat = await clients.openChat()
  const wakeChat = clients.chatWith((await clients.act('chat.create', { agent: 'script', project: 'app' })).chatId)
  await heldChat.act('goal.set', { markdown: 'goal' })

  const load = createLoad()
  const checks = [
    startConversationLoad(load, conversationChat),
    startHeldQueueLoad(load, heldChat),
    startUploadLoad(load, uploadChat, service),
    startWakeLoad(load, wakeChat, agent),
  ]
  async function killAndRestart() {
    const { stderr, signal } = await service.stop('SIGKILL')
    expect([signal, stderr]).toEqual(['SIGKILL', expect.not.stringMatching(/"level":[56]0/)])
    writeTestFile(service.home, 'config.json', withFreePorts(config))
    await service.start()
  }
  // Kills are spaced by response count, not by time, so that coverage does not depend on the machine's speed.
  for (const responsesBeforeKill of await fc.sample(fc.noBias(fc.nat(80)), { numRuns: KILL_COUNT })) {
    const targetCount = load.responseCount + responsesBeforeKill
    while (load.responseCount < targetCount && !load.failure) await sleep(1)
    if (load.failure) continue
    load.serviceReady = killAndRestart()
    await load.serviceReady
  }
  await load.end()

  const counts = { kills: KILL_COUNT, responseCount: load.responseCount, retryCount: load.retryCount }
  for (const check of checks) Object.assign(counts, await check())
  expect(Math.min(...Object.values(counts))).toBeGreaterThan(0)
  for (const chat of [conversationChat, uploadChat, wakeChat]) {
    const readHeadings = () =>
      readFileSync(join(service.home, 'chats', chat.chatId, 'CHAT.md'), 'utf8').match(/^## \d+/gm)
    const expectFileCurrent = async () =>
      expect(readHeadings()).toEqual((await loadTranscript(chat)).map(({ seq }) => `## ${seq}`))
    await expect.poll(() => expectFileCurrent().then(() => true), { interval: 200 }).toBe(true)
  }
  for (const [path, content] of Object.entries(readFilesRecursively(join(service.home, 'chats')))) {
    expect(path).not.toContain('.edited-')
    expect(content.includes('private '), path).toBe(false)
  }
  if (process.env.KILLS) console.log(counts)
})
