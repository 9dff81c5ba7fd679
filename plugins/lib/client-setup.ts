// Reads and edits Backchannel's server entry in the config of an MCP client.
import { isDeepStrictEqual } from 'node:util'
import which from 'which'
import { BackchannelError, type Kernel } from '../../kernel/index.ts'
import { MCP_SERVER_NAME, type ClientSetupState } from '../contracts/index.ts'
import { buildChildEnvironment } from './child-environment.ts'
import { buildServerEntry, type StdioServerEntry } from './installation.ts'
import { classifyNodePath } from './node-path.ts'
import type { SettingsFile } from './settings-file.ts'

const COMMAND_TIMEOUT_MS = 30_000

/** The JSON path of the entry in a settings file. */
export const SERVER_ENTRY_PATH = ['mcpServers', MCP_SERVER_NAME]

/** `path` is relative to the entry. A `value` of `undefined` removes the key. */
export interface EntryEdit {
  path: string[]
  value: unknown
}

export const isProgramInstalled = (program: string): boolean => which.sync(program, { nothrow: true }) !== null

/** Only a stdio entry is updated in place. Any other, such as one with a `url`, is replaced. */
export const isStdioEntry = (entry: unknown): entry is StdioServerEntry =>
  typeof (entry as StdioServerEntry | undefined)?.command === 'string'

/** Checks the server entry only, not the client's hooks. */
export function getServerEntryState(entry: unknown, kernel: Kernel): ClientSetupState {
  if (!entry) return { kind: 'notConnected' }
  if (!isStdioEntry(entry)) return { kind: 'foreignEntry' }
  const { command: nodePath, args, env } = entry
  const expected = buildServerEntry(kernel)
  const isThisInstallation =
    isDeepStrictEqual(args, expected.args) && env?.BACKCHANNEL_HOME === expected.env?.BACKCHANNEL_HOME
  const nodeState = classifyNodePath(nodePath)
  if (nodeState === 'missing') return { kind: 'missingNode', nodePath }
  if (!isThisInstallation || nodeState === 'other') return { kind: 'foreignEntry' }
  return nodeState === 'versioned' ? { kind: 'versionedNode', nodePath } : { kind: 'connected' }
}

/** The edits that make `entry` run this installation. They preserve the keys that the owner has added. */
export function listEntryEdits(entry: StdioServerEntry, kernel: Kernel): EntryEdit[] {
  const { command, args, env } = buildServerEntry(kernel)
  const edits: EntryEdit[] = [
    { path: ['command'], value: command },
    { path: ['args'], value: args },
  ]
  if (env || entry.env?.BACKCHANNEL_HOME) {
    edits.push({ path: ['env', 'BACKCHANNEL_HOME'], value: env?.BACKCHANNEL_HOME })
  }
  return edits
}

/** `settings` must have a stdio entry at `SERVER_ENTRY_PATH`. */
export function updateServerEntry(settings: SettingsFile, kernel: Kernel): void {
  const entry = settings.get(...SERVER_ENTRY_PATH) as StdioServerEntry
  for (const { path, value } of listEntryEdits(entry, kernel)) settings.set([...SERVER_ENTRY_PATH, ...path], value)
}

/** The arguments that `claude mcp add` and `codex mcp add` have in common. */
export function buildMcpAddArgs(kernel: Kernel): string[] {
  const { command, args, env = {} } = buildServerEntry(kernel)
  const envArgs = Object.entries(env).flatMap(([name, value]) => ['--env', `${name}=${value}`])
  return [MCP_SERVER_NAME, ...envArgs, '--', command, ...args]
}

/** Runs `program` and returns its stdout. Uses execa, which can also start npm's `.cmd` shims on Windows. */
export async function runClientCommand(kernel: Kernel, program: string, ...args: string[]): Promise<string> {
  const { execa } = await import('execa')
  const result = await execa(program, args, {
    env: buildChildEnvironment(kernel),
    stdin: 'ignore',
    timeout: COMMAND_TIMEOUT_MS,
    killDescendants: true,
    reject: false,
  })
  if (!result.failed) return result.stdout
  const reason = result.stderr.trim() || result.shortMessage
  throw new BackchannelError('unavailable', 'client_failed', `\`${program} ${args[0]} ${args[1]}\` failed: ${reason}`)
}
