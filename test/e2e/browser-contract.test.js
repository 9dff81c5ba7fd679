import { it } from 'vitest'
import { driverContract } from '../kit/index.ts'
import { createAutomationConfig } from './companion/config.js'
import { startMockChatGpt } from '../support/mock-chatgpt/index.js'

const cases = driverContract(async () => {
  const site = await startMockChatGpt({ agent: async () => 'Done.' })
  return {
    config: { agentChat: { automation: createAutomationConfig(site.origin) } },
    agent: 'chatgpt',
    address: site.addConversation().url,
    received: () => site.record.prompts.map(({ text }) => text),
    setUp: ({ act }) => act('browser.install'),
    tearDown: ({ act }) => act('browser.stop'),
  }
})
for (const { name, run } of cases) it(name, run)
