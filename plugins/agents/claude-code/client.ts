import type { Kernel } from '../../../kernel/index.ts'
import { MCP_SERVER_NAME, type ClientSetup } from '../../contracts/index.ts'
import {
  buildMcpAddArgs,
  getServerEntryState,
  isProgramInstalled,
  isStdioEntry,
  runClientCommand,
  SERVER_ENTRY_PATH,
  updateServerEntry,
} from '../../lib/client-setup.ts'
import { listMissingHooks, removeHooks, setHooks } from '../../lib/hook-settings.ts'
import { buildHookArgv } from '../../lib/installation.ts'
import { openSettingsFile } from '../../lib/settings-file.ts'
import { formatTerminalCommand, quoteForPosix } from '../../lib/shell-quoting.ts'
import { getSessionId } from './session.ts'
import { getMcpConfigPath, getSettingsPath, OWN_TOOL_NAMES, TOOL_NAME_PREFIX } from './settings.ts'

/** 23 days, which is near the longest delay of a JavaScript timer. */
const WAIT_TIMEOUT_SECONDS = 2_000_000

const HOOK_EVENTS = {
  PostToolUse: {},
  PostToolUseFailure: {},
  Stop: {},
  StopFailure: {},
  SessionEnd: {},
  PermissionRequest: { timeoutSeconds: WAIT_TIMEOUT_SECONDS },
}
const WAITING_HOOK = { timeoutSeconds: WAIT_TIMEOUT_SECONDS, fields: { asyncRewake: true } }
/**
 * A connected session always has a waiting hook: also before its first turn, in the turn that connects it, and after Esc,
 * which runs no `Stop` hook.
 */
const WAITING_HOOK_EVENTS = {
  SessionStart: WAITING_HOOK,
  UserPromptSubmit: WAITING_HOOK,
  PostToolUse: { ...WAITING_HOOK, matcher: `^${TOOL_NAME_PREFIX}` },
  Stop: WAITING_HOOK,
}
/** Installed by earlier versions. */
const OBSOLETE_HOOK_EVENTS = { Notification: {} }

/** Exact names, since a pattern could match a bridged tool such as a shell, which must still require approval. */
const ALLOW_RULES = OWN_TOOL_NAMES.map((toolName) => TOOL_NAME_PREFIX + toolName)

/** Claude Code runs hooks in a POSIX shell, which on Windows is Git Bash. */
const buildHookCommand = (kernel: Kernel, nodePath?: string): string => quoteForPosix(buildHookArgv(kernel, nodePath))

/** Under `claude -p`, a waiting hook would block the run. */
const buildWaitingHookCommand = (kernel: Kernel, nodePath?: string): string =>
  `[ "$CLAUDE_CODE_ENTRYPOINT" = cli ] || exit 0; exec ${quoteForPosix(buildHookArgv(kernel, nodePath, { shouldWait: true }))}`

const readServerEntry = (): unknown => openSettingsFile(getMcpConfigPath()).get(...SERVER_ENTRY_PATH)

const removeServerEntry = (kernel: Kernel): Promise<string> =>
  runClientCommand(kernel, 'claude', 'mcp', 'remove', '--scope', 'user', MCP_SERVER_NAME)

export const client: ClientSetup = {
  getSessionId,

  async connect({ kernel }) {
    const addArgs = ['mcp', 'add', '--scope', 'user', ...buildMcpAddArgs(kernel)]
    if (!isProgramInstalled('claude')) {
      const text =
        'There is no `claude` on the PATH. Nothing was set up. Install Claude Code and run this again or, to do without its hooks, add the server with:'
      return [{ text, paste: formatTerminalCommand(['claude', ...addArgs]) }]
    }
    // Edited first and saved last, so that an invalid settings file fails the command before any change.
    const settings = openSettingsFile(getSettingsPath())
    removeHooks(settings, OBSOLETE_HOOK_EVENTS)
    setHooks(settings, HOOK_EVENTS, buildHookCommand(kernel))
    setHooks(settings, WAITING_HOOK_EVENTS, buildWaitingHookCommand(kernel))
    for (const rule of ALLOW_RULES) {
      if (!settings.getArray('permissions', 'allow').includes(rule)) settings.set(['permissions', 'allow', -1], rule)
    }
    const mcpConfig = openSettingsFile(getMcpConfigPath())
    const entry = mcpConfig.get(...SERVER_ENTRY_PATH)
    if (isStdioEntry(entry)) {
      // `claude mcp` can only replace an entry, which would expose the owner's variables as process arguments.
      updateServerEntry(mcpConfig, kernel)
      mcpConfig.save()
    } else {
      if (entry) await removeServerEntry(kernel)
      await runClientCommand(kernel, 'claude', ...addArgs)
    }
    settings.save()
    return [
      { text: `Claude Code has the MCP server "${MCP_SERVER_NAME}", in every directory.` },
      { text: `${getSettingsPath()} has its hooks, and allows its chat and goal tools without asking.` },
    ]
  },

  async disconnect(kernel) {
    const settings = openSettingsFile(getSettingsPath())
    removeHooks(settings, { ...OBSOLETE_HOOK_EVENTS, ...HOOK_EVENTS, ...WAITING_HOOK_EVENTS })
    for (const rule of ALLOW_RULES) {
      const index = settings.getArray('permissions', 'allow').indexOf(rule)
      if (index >= 0) settings.set(['permissions', 'allow', index], undefined)
    }
    settings.save()
    if (readServerEntry()) await removeServerEntry(kernel)
  },

  async getState(kernel) {
    if (!isProgramInstalled('claude')) return { kind: 'notInstalled' }
    const entry = readServerEntry()
    const state = getServerEntryState(entry, kernel)
    if (state.kind !== 'connected' || !isStdioEntry(entry)) return state
    const settings = openSettingsFile(getSettingsPath())
    const missingEvents = new Set([
      ...listMissingHooks(settings, HOOK_EVENTS, buildHookCommand(kernel, entry.command)),
      ...listMissingHooks(settings, WAITING_HOOK_EVENTS, buildWaitingHookCommand(kernel, entry.command)),
    ])
    const events = [...missingEvents]
    return events.length > 0 ? { kind: 'missingHooks', events } : state
  },
}
