import { defineAgentPlugin, SessionAdapters, StdioMeta } from '../../contracts/index.ts'
import { client } from './client.ts'
import { createSessionAdapter } from './stream-json/adapter.ts'

export default defineAgentPlugin({
  name: 'claude-code',
  localAgent: {
    name: 'claude',
    title: 'Claude Code',
    sessionKey: StdioMeta.session,
    sessionVariablePattern:
      /^CLAUDE(CODE|_PID|_PROJECT_DIR|_CODE_(SESSION_ID|ENTRYPOINT|(MESSAGING|LAUNCHED|CHILD)_\w+))$/,
    directoryVariables: ['CLAUDE_CONFIG_DIR'],
    client,
    loadTerminalAdapter: async () => (await import('./terminal/adapter.ts')).terminalAdapter,
    program: 'claude',
  },
  setup(ctx) {
    ctx.add(SessionAdapters, createSessionAdapter())
  },
})
