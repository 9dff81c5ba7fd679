import { defineAgentPlugin } from '../../contracts/index.ts'

export default defineAgentPlugin({
  name: 'copilot',
  acpAgent: {
    name: 'copilot',
    title: 'Copilot',
    program: 'copilot',
    args: ['--acp'],
    signInHint: 'Run `copilot` in a terminal, and enter /login.',
    credentialVariables: ['COPILOT_GITHUB_TOKEN'],
  },
})
