// Runs live sessions on `claude -p` with stream-json input and output.
import { randomUUID } from 'node:crypto'
import { StdioMeta, type SessionAdapter } from '../../../contracts/index.ts'
import { createLazyHistory } from '../../../lib/lazy-history.ts'
import { terminal } from '../locks.ts'
import { ACCESS_LEVELS } from './access.ts'
import { buildAppendedPrompt, buildProbeArgs, buildSessionArgs } from './arguments.ts'
import { convertCapabilities } from './capabilities.ts'
import { createConnection } from './connection.ts'
import type { InitializeResponse } from './protocol.ts'

export function createSessionAdapter(): SessionAdapter {
  return {
    name: 'claude',
    title: 'Claude Code',
    program: 'claude',
    configPath: ['commandAgents', 'claude'],
    credentialVariables: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_BASE_URL', 'CLAUDE_CODE_OAUTH_TOKEN'],
    sessionKey: StdioMeta.session,
    accessLevels: ACCESS_LEVELS,
    supportsReadOnly: true,
    signInHint: 'Run `claude auth login` on this computer.',

    terminal,
    history: createLazyHistory(async () => (await import('../history.ts')).history),

    async open(options) {
      const id = options.resumeId ?? randomUUID()
      const instructions = await buildAppendedPrompt(options)
      const child = await options.spawn(buildSessionArgs(id, options))
      const { openSession } = await import('./session.ts')
      return openSession(id, child, { ...options, instructions })
    },

    async probe(options) {
      const connection = createConnection(await options.spawn(buildProbeArgs(options.extraArgs)), () => {})
      return convertCapabilities(await connection.sendRequest<InitializeResponse>('initialize'))
    },
  }
}
