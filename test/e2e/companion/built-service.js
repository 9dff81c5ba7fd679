// Runs the built service and companion as processes, against the mock ChatGPT site.
import { join } from 'node:path'
import { execaNode } from 'execa'
import { expect, onTestFinished } from 'vitest'
import { packageRoot } from '../../../plugins/lib/package.ts'
import { startBuiltService } from '../../support/built.js'
import { followPrompt, startMockChatGpt } from '../../support/mock-chatgpt/index.js'
import { createAutomationConfig } from './config.js'

export const SLOW_POLL_OPTIONS = { interval: 100 }

export function runBrowserCommand(home, args, env) {
  const options = { env: { BACKCHANNEL_HOME: home, ...env }, reject: false, ipc: false, nodeOptions: [] }
  return execaNode(join(packageRoot, 'dist/service/main.js'), ['browser', ...args], options)
}

/** The companion outlives the service, so it must be stopped separately. */
export const stopCompanionAfterTest = (home) => onTestFinished(() => runBrowserCommand(home, ['stop']))

export async function startServiceWithMock(switches, automation) {
  const site = await startMockChatGpt({ mcp: { agent: () => service.agent() }, ...switches })
  const config = {
    agentChat: {
      maxWaitMs: 1000,
      automation: createAutomationConfig(site.origin, { idleAfterSeconds: 1, ...automation }),
    },
  }
  const service = await startBuiltService(config)
  stopCompanionAfterTest(service.home)
  return { site, service, config }
}

/** An agent script that reads the unconfirmed or new messages, echoes them to the owner, and ends its turn. */
export async function runEchoAgent(turn) {
  const { prompt, call } = turn
  if (prompt.includes('automation_verify_pairing')) return followPrompt(turn)
  const unconfirmedSeq = /not confirmed seq (\d+)/.exec(prompt)?.[1]
  const { messages } = await call('chat_read', unconfirmedSeq ? { seq: Number(unconfirmedSeq) } : {})
  await call('chat_write', { message: `Heard: ${prompt} ${JSON.stringify(messages)}` })
  await call('turn_completed', {})
  return 'Done.'
}

export async function createPairedChat(service, site) {
  const conversation = site.addConversation()
  const call = service.conversation(conversation.meta)
  const chat = service.chatWith((await call('chat_open')).chatId, call)
  await chat.act('pairing.start', { agent: 'chatgpt', address: conversation.url })
  await expect.poll(async () => (await chat.act('chat.view')).details.pairing.state, SLOW_POLL_OPTIONS).toBe('verified')
  await expect.poll(async () => (await chat.act('wake.history')).wakes[0].state, SLOW_POLL_OPTIONS).toBe('accepted')
  return chat
}
