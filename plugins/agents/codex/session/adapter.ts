// Runs live sessions on `codex app-server`.
import type { ProcessOptions, SessionAdapter } from '../../../contracts/index.ts'
import { createLazyHistory } from '../../../lib/lazy-history.ts'
import { terminal } from '../locks.ts'
import { connectRpcClient } from '../rpc-client.ts'
import { ACCESS_LEVELS } from './access-levels.ts'
import { buildCommands, listModels } from './capabilities.ts'
import { parseExtraArgs } from './extra-args.ts'
import { throwSessionError } from './failures.ts'
import { openThread } from './thread.ts'

const CLIENT_CAPABILITIES = {
  experimentalApi: true,
  // These are large or frequent, and no event needs them.
  optOutNotificationMethods: ['turn/diff/updated', 'item/reasoning/textDelta', 'item/reasoning/summaryTextDelta'],
}

/** Keeps a login in the process's memory, so that Codex neither reads nor writes the owner's stored login. */
const EPHEMERAL_STORE_ARGS = ['-c', 'cli_auth_credentials_store="ephemeral"']

/** Unlike `codex exec`, `codex app-server` ignores `CODEX_API_KEY`, so the key is sent as a login on stdin. */
async function startServer(options: ProcessOptions, serverArgs: string[]): ReturnType<typeof connectRpcClient> {
  const apiKey = options.credentials?.CODEX_API_KEY?.trim()
  const child = await options.spawn(['app-server', ...serverArgs, ...(apiKey ? EPHEMERAL_STORE_ARGS : [])])
  const client = await connectRpcClient(child, CLIENT_CAPABILITIES).catch(throwSessionError)
  if (apiKey) await client.sendRequest('account/login/start', { type: 'apiKey', apiKey }).catch(throwSessionError)
  return client
}

export const sessionAdapter: SessionAdapter = {
  name: 'codex',
  title: 'Codex',
  program: 'codex',
  configPath: ['commandAgents', 'codex'],
  credentialVariables: ['CODEX_API_KEY', 'OPENAI_API_KEY'],
  sessionKey: 'threadId',
  accessLevels: ACCESS_LEVELS,
  supportsReadOnly: true,
  signInHint: 'Run `codex login` on this computer.',

  terminal,
  history: createLazyHistory(async () => (await import('../history.ts')).history),

  async open(options) {
    const extraSettings = parseExtraArgs(options.extraArgs)
    const [client, { createSession }] = await Promise.all([
      startServer(options, extraSettings.serverArgs),
      import('./session.ts'),
    ])
    const thread = await openThread(client, options, extraSettings).catch(throwSessionError)
    return createSession(client, thread, options)
  },

  async probe(options) {
    const client = await startServer(options, parseExtraArgs(options.extraArgs).serverArgs)
    const models = await listModels(client).catch(throwSessionError)
    return { models, commands: buildCommands(), accessLevels: ACCESS_LEVELS }
  },
}
