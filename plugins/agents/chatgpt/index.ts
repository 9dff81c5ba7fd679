import { defineAgentPlugin } from '../../contracts/index.ts'
import { buildSetupSteps } from './setup-steps.ts'

export default defineAgentPlugin({
  name: 'chatgpt',
  remoteAgent: {
    name: 'chatgpt',
    title: 'ChatGPT',
    buildSetupSteps,
    removalInstructions: 'Delete the plugin in ChatGPT, and "openaiTunnel" from the config file if it is there.',
  },
})
