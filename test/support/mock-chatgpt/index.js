import { onTestFinished } from 'vitest'
import { serveMockChatGpt } from './site.js'

export { followPrompt } from './agent.js'

/** Starts the mock ChatGPT site, and closes it when the test finishes. See README.md. */
export async function startMockChatGpt(options) {
  const site = await serveMockChatGpt(options)
  onTestFinished(site.close)
  return site
}
