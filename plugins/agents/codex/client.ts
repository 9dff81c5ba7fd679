import { existsSync, mkdirSync } from 'node:fs'
import { getErrorMessage, type Kernel } from '../../../kernel/index.ts'
import { MCP_SERVER_NAME, MCP_URL_VARIABLE } from '../../contracts/index.ts'
import type { ClientSetup, ClientSetupState, CommandContext, SetupStep } from '../../contracts/index.ts'
import {
  buildMcpAddArgs,
  getServerEntryState,
  isProgramInstalled,
  isStdioEntry,
  listEntryEdits,
  runClientCommand,
} from '../../lib/client-setup.ts'
import { listMissingHooks, removeHooks, setHooks } from '../../lib/hook-settings.ts'
import { buildHookArgv, buildServerEntry, formatCliCommand, type StdioServerEntry } from '../../lib/installation.ts'
import { openSettingsFile } from '../../lib/settings-file.ts'
import { quoteForPosix, quoteForWindows } from '../../lib/shell-quoting.ts'
import { withAppServer, type AppServer } from './app-server.ts'
import { listCodeModeServers, type ServerEntries } from './code-mode.ts'
import { getConfigDirectory, getConfigPath, getHooksPath, OMITTED_TOOL_SURFACES } from './settings.ts'

/** Codex prints a warning if the timeout of `SessionEnd` exceeds 3 seconds. */
const HOOK_EVENTS = { PostToolUse: {}, Stop: {}, SessionEnd: { timeoutSeconds: 3 } }
/** Installed by earlier versions. Codex hides its own prompt while this hook runs, so approvals go through its daemon. */
const OBSOLETE_HOOK_EVENTS = { PermissionRequest: {} }
/** By default the daemon keeps a thread loaded and locked for a minute after its terminal has closed. */
const UNLOAD_DELAY_KEY = 'thread_unload_delay_secs'
/** By default Codex waits about a second for an MCP server, which is too short if that has to start the service. */
const STARTUP_GRACE_KEY = 'mcp_optional_startup_grace_ms'
const STARTUP_GRACE_MS = 10_000

interface CodexConfig {
  mcp_servers?: ServerEntries
  [STARTUP_GRACE_KEY]?: number | null
  [UNLOAD_DELAY_KEY]?: number | null
}

interface CodexHook {
  key: string
  command?: string
  source: string
  currentHash: string
  trustStatus: string
}

/** Codex runs hooks in the user's shell, which on Windows is PowerShell or cmd. */
export function buildHookCommand(
  kernel: Kernel,
  nodePath?: string,
  platform: NodeJS.Platform = process.platform,
): string {
  const argv = buildHookArgv(kernel, nodePath)
  return platform === 'win32' ? quoteForWindows(argv) : quoteForPosix(argv)
}

const formatTrustCommand = (kernel: Kernel): string => formatCliCommand(kernel, 'connect', 'codex', '--trust-hooks')

/** Avoids `mcp list`, which contacts the owner's other servers. An error other than a missing entry recurs in `mcp add`. */
const readServerEntry = (kernel: Kernel): Promise<unknown> =>
  runClientCommand(kernel, 'codex', 'mcp', 'get', MCP_SERVER_NAME, '--json')
    .then((stdout) => JSON.parse(stdout).transport)
    .catch(() => undefined)

async function readConfig(server: AppServer): Promise<CodexConfig> {
  const { config } = await server.sendRequest<{ config: CodexConfig }>('config/read', {})
  return config
}

const writeConfigValue = (server: AppServer, keyPath: string, value: unknown): Promise<unknown> =>
  server.sendRequest('config/value/write', { keyPath, value, mergeStrategy: 'upsert' })

async function listUntrustedHooks(server: AppServer, command: string): Promise<CodexHook[]> {
  const { data } = await server.sendRequest<{ data: { hooks: CodexHook[] }[] }>('hooks/list', {})
  return data
    .flatMap(({ hooks }) => hooks)
    .filter((hook) => hook.source === 'user' && hook.command === command && hook.trustStatus !== 'trusted')
}

/** `codex mcp add` would drop the entry's timeouts, approvals and variables. */
async function updateServerEntry(server: AppServer, entry: StdioServerEntry, kernel: Kernel): Promise<void> {
  for (const { path, value } of listEntryEdits(entry, kernel)) {
    await writeConfigValue(server, ['mcp_servers', MCP_SERVER_NAME, ...path].join('.'), value ?? null)
  }
}

/** Writes the settings for which `codex mcp add` has no option. */
async function writeExtraSettings(server: AppServer, kernel: Kernel): Promise<void> {
  const config = await readConfig(server)
  for (const name of listCodeModeServers(config.mcp_servers, kernel)) {
    await writeConfigValue(server, `mcp_servers.${JSON.stringify(name)}.omit_tools_from`, OMITTED_TOOL_SURFACES)
  }
  // Codex passes a server only the variables in its `env_vars`.
  const variableNames = config.mcp_servers?.[MCP_SERVER_NAME]?.env_vars ?? []
  if (!variableNames.includes(MCP_URL_VARIABLE)) {
    await writeConfigValue(server, `mcp_servers.${MCP_SERVER_NAME}.env_vars`, [...variableNames, MCP_URL_VARIABLE])
  }
  // With `required` instead, Codex would fail to start whenever Backchannel does.
  if (typeof config[STARTUP_GRACE_KEY] !== 'number') await writeConfigValue(server, STARTUP_GRACE_KEY, STARTUP_GRACE_MS)
  if (typeof config[UNLOAD_DELAY_KEY] !== 'number') await writeConfigValue(server, UNLOAD_DELAY_KEY, 0)
}

/** Any value other than 0 is the owner's. */
async function removeUnloadDelay(server: AppServer): Promise<void> {
  if ((await readConfig(server))[UNLOAD_DELAY_KEY] === 0) await writeConfigValue(server, UNLOAD_DELAY_KEY, null)
}

/** Trusting a hook is the owner's decision, so it requires `--trust-hooks`. */
async function trustHooksIfRequested(server: AppServer, { kernel, options }: CommandContext): Promise<SetupStep[]> {
  const untrustedHooks = await listUntrustedHooks(server, buildHookCommand(kernel))
  if (untrustedHooks.length === 0) return []
  if (!options.trustHooks) {
    const text = 'Codex runs the hooks only once you trust them. It asks at its next start; or trust them now with:'
    return [{ text, paste: formatTrustCommand(kernel) }]
  }
  const hookStates = Object.fromEntries(untrustedHooks.map((hook) => [hook.key, { trusted_hash: hook.currentHash }]))
  await writeConfigValue(server, 'hooks.state', hookStates)
  return [{ text: 'Codex trusts those hooks.' }]
}

async function readSetupState(server: AppServer, kernel: Kernel): Promise<ClientSetupState> {
  const { mcp_servers: entries, [UNLOAD_DELAY_KEY]: unloadDelay } = await readConfig(server)
  const entry = entries?.[MCP_SERVER_NAME]
  const entryState = getServerEntryState(entry, kernel)
  if (entryState.kind === 'missingNode') return entryState

  const codeModeServers = listCodeModeServers(entries, kernel)
  if (codeModeServers.length > 0) {
    const quotedNames = codeModeServers.map((name) => JSON.stringify(name)).join(', ')
    const text = `calls the tools of ${quotedNames} from scripts, so its model can miss your messages.`
    return { kind: 'custom', finding: { state: 'problem', text } }
  }
  if (entryState.kind !== 'connected') return entryState

  const hookCommand = buildHookCommand(kernel, entry?.command)
  const events = listMissingHooks(openSettingsFile(getHooksPath()), HOOK_EVENTS, hookCommand)
  if (events.length > 0) return { kind: 'missingHooks', events }
  if (typeof unloadDelay !== 'number') {
    const text = `has an outdated setup: without ${UNLOAD_DELAY_KEY}, its chat notices a closed terminal a minute late.`
    return { kind: 'custom', finding: { state: 'warning', text } }
  }
  if ((await listUntrustedHooks(server, hookCommand)).length === 0) return entryState
  return {
    kind: 'custom',
    finding: {
      state: 'warning',
      text: "does not trust Backchannel's hooks yet, so it does not run them.",
      remedy: `Trust them in Codex with /hooks, or run \`${formatTrustCommand(kernel)}\`.`,
    },
  }
}

function formatEntryAsToml(kernel: Kernel): string {
  const { command, args, env = {} } = buildServerEntry(kernel)
  const entry = { command, args, env_vars: [MCP_URL_VARIABLE], omit_tools_from: OMITTED_TOOL_SURFACES }
  return [
    `[mcp_servers.${MCP_SERVER_NAME}]`,
    ...Object.entries(entry).map(([key, value]) => `${key} = ${JSON.stringify(value)}`),
    ...Object.entries(env).map(([name, value]) => `env.${name} = ${JSON.stringify(value)}`),
  ].join('\n')
}

export const client: ClientSetup = {
  options: { '--trust-hooks': "trust Backchannel's hooks now, instead of in its review" },
  extraSteps: [{ text: 'Start Codex, and trust the new hooks when it asks.' }],

  async connect(cli) {
    const { kernel } = cli
    if (!isProgramInstalled('codex')) {
      const hint = `Nothing was set up. Install Codex and run this again or, to do without its hooks, add this to ${getConfigPath()}:`
      return [{ text: `There is no \`codex\` on the PATH. ${hint}`, paste: formatEntryAsToml(kernel) }]
    }
    const hookSettings = openSettingsFile(getHooksPath())
    removeHooks(hookSettings, OBSOLETE_HOOK_EVENTS)
    setHooks(hookSettings, HOOK_EVENTS, buildHookCommand(kernel))
    mkdirSync(getConfigDirectory(), { recursive: true })
    const entry = await readServerEntry(kernel)
    if (!isStdioEntry(entry)) await runClientCommand(kernel, 'codex', 'mcp', 'add', ...buildMcpAddArgs(kernel))
    // An error here fails the command: without `omit_tools_from` the model can miss the owner's messages.
    const remainingSteps = await withAppServer(kernel, async (server) => {
      if (isStdioEntry(entry)) await updateServerEntry(server, entry, kernel)
      await writeExtraSettings(server, kernel)
      hookSettings.save()
      return trustHooksIfRequested(server, cli).catch((error: unknown) => [
        { text: `${getErrorMessage(error)}. Chats work, but hooks may need a newer Codex.` },
      ])
    })
    const text = `Codex has the MCP server "${MCP_SERVER_NAME}", and ${getHooksPath()} has its hooks.`
    return [{ text }, ...remainingSteps]
  },

  async disconnect(kernel) {
    const hookSettings = openSettingsFile(getHooksPath())
    removeHooks(hookSettings, { ...OBSOLETE_HOOK_EVENTS, ...HOOK_EVENTS })
    hookSettings.save()
    if (!(await readServerEntry(kernel))) return
    await runClientCommand(kernel, 'codex', 'mcp', 'remove', MCP_SERVER_NAME)
    await withAppServer(kernel, removeUnloadDelay)
  },

  async getState(kernel) {
    if (!isProgramInstalled('codex')) return { kind: 'notInstalled' }
    // The app server would create the directory, and `doctor` must not write.
    if (!existsSync(getConfigDirectory())) return { kind: 'notConnected' }
    return withAppServer(kernel, (server) => readSetupState(server, kernel))
  },
}
