// Times wakes of an open, healthy page of the mock site, and the owner's actions and commands for the browser.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { createAutomationConfig } from '../e2e/companion/config.js'
import { followPrompt } from '../support/mock-chatgpt/agent.js'
import { serveMockChatGpt } from '../support/mock-chatgpt/site.js'
import { runCommand, getMedian, createDataDirectory, startService } from './harness.js'

const WAKE_COUNT = 9
const COMMANDS = ['inspect', 'login', 'install', 'stop', 'start']
const ACTIONS = ['refreshModels', 'refreshConnector', ...COMMANDS]

async function waitUntil(predicate) {
  while (!(await predicate())) await sleep(50)
}

async function runAgentTurn(turn) {
  await followPrompt(turn)
  await turn.call('chat_write', { message: 'Done.' })
  await turn.call('turn_completed', {})
}

/** From the start of a wake to the click on Send, in milliseconds. */
export async function timeBrowser() {
  const dataDirectory = createDataDirectory()
  function getMcpEndpoint() {
    const { port, token } = JSON.parse(readFileSync(join(dataDirectory, 'agent.json')))
    return { origin: `http://127.0.0.1:${port}`, token }
  }
  const site = await serveMockChatGpt({ mcp: { agent: getMcpEndpoint }, agent: runAgentTurn, approvals: false })
  const automation = createAutomationConfig(site.origin, { idleAfterSeconds: 1 })
  writeFileSync(
    join(dataDirectory, 'config.json'),
    JSON.stringify({ port: null, agentChat: { port: null, maxWaitMs: 1000, automation } }),
  )
  const { act, stop } = await startService(dataDirectory)
  try {
    await act('browser.install')
    const { chatId } = await act('chat.create', { agent: 'chatgpt' })
    const getLatestWake = async () => (await act('wake.history', { chatId })).wakes[0]
    await waitUntil(async () => (await getLatestWake())?.state === 'accepted')
    const results = {}
    for (const [name, choice] of Object.entries({
      'no model chosen': {},
      'model and effort verified': { model: 'gpt-6', effort: 'medium' },
    })) {
      await act('pairing.update', { chatId, ...choice })
      const times = []
      for (let index = 0; index < WAKE_COUNT; index++) {
        await site.idle()
        const { number } = await getLatestWake()
        await act('chat.send', { chatId, id: `${name} ${index}`, text: 'Go on.', mode: 'steer' })
        await waitUntil(
          async () => (await getLatestWake()).number > number && (await getLatestWake()).state === 'accepted',
        )
        times.push(site.record.sendClicks.at(-1).at - (await getLatestWake()).at)
      }
      results[`wake to Send, ${name}`] = { median: getMedian(times), worst: Math.max(...times) }
    }
    // In this order, since `inspect` needs the page that a stop closes.
    const operations = ACTIONS.flatMap((name) => [
      [name, `browser.${name}`, () => act(`browser.${name}`)],
      ...(COMMANDS.includes(name)
        ? [[name, `backchannel browser ${name}`, () => runCommand(dataDirectory, 'browser', name)]]
        : []),
    ])
    for (const [name, label, run] of operations) {
      const times = []
      for (let index = 0; index < 5; index++) {
        await act(name === 'start' ? 'browser.stop' : 'browser.start')
        const start = performance.now()
        await run()
        times.push(Math.round(performance.now() - start))
      }
      results[label] = { median: getMedian(times), worst: Math.max(...times) }
    }
    return results
  } finally {
    await act('browser.stop')
    await Promise.all([stop(), site.close()])
  }
}
