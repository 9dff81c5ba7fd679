import { defineAgentPlugin, SessionAdapters } from '../../contracts/index.ts'
import { client } from './client.ts'
import { sessionAdapter } from './session/adapter.ts'

export default defineAgentPlugin({
  name: 'codex',
  localAgent: {
    name: 'codex',
    title: 'Codex',
    sessionKey: 'threadId',
    directoryVariables: ['CODEX_HOME'],
    client,
    loadTerminalAdapter: async (kernel, signal) =>
      (await import('./terminal/adapter.ts')).createTerminalAdapter(kernel, signal),
    program: sessionAdapter.program,
  },
  setup(ctx) {
    ctx.add(SessionAdapters, sessionAdapter)
  },
})
