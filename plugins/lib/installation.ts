// Command lines that run this installation. They use absolute paths, since a clone is not on PATH and an editor may have no PATH.
import { realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import which from 'which'
import type { Kernel } from '../../kernel/index.ts'
import { packageRoot } from './package.ts'
import { findStableNodePath } from './node-path.ts'
import { formatTerminalCommand } from './shell-quoting.ts'

const MAIN_SCRIPT = join(packageRoot, 'dist', 'service', 'main.js')
const HOOK_COMMAND_PATTERN = /(\bbackchannel|[/\\]dist[/\\]service[/\\]main\.js)['"]? hook( --wait)?( --home .+)?$/

/** An entry of `mcpServers`. It holds no token: the command reads that from the data directory. */
export interface StdioServerEntry {
  command: string
  args: string[]
  env?: Record<string, string>
}

/** `undefined` if the data directory is the default one. */
function getCustomDataDirectory({ home }: Kernel): string | undefined {
  return home === join(homedir(), '.backchannel') ? undefined : home
}

function buildConfigArgs({ home, config }: Kernel): string[] {
  return config.file === join(home, 'config.json') ? [] : ['--config', config.file]
}

export function buildCliArgv(kernel: Kernel, commandName: string): [string, ...string[]] {
  return [findStableNodePath(), MAIN_SCRIPT, commandName, ...buildConfigArgs(kernel)]
}

export function buildServerEntry(kernel: Kernel): StdioServerEntry {
  const [command, ...args] = buildCliArgv(kernel, 'mcp')
  const dataDirectory = getCustomDataDirectory(kernel)
  return { command, args, ...(dataDirectory && { env: { BACKCHANNEL_HOME: dataDirectory } }) }
}

export function buildHookArgv(
  kernel: Kernel,
  nodePath = findStableNodePath(),
  { shouldWait = false } = {},
): [string, ...string[]] {
  const dataDirectory = getCustomDataDirectory(kernel)
  return [
    nodePath,
    MAIN_SCRIPT,
    'hook',
    ...(shouldWait ? ['--wait'] : []),
    ...(dataDirectory ? ['--home', dataDirectory] : []),
  ]
}

/** Also matches the hook command of an installation at another path. */
export function isHookCommand(command: unknown): command is string {
  return typeof command === 'string' && HOOK_COMMAND_PATTERN.test(command)
}

/** Whether `command`, for which `isHookCommand` holds, runs `hook --wait`. */
export const isWaitingHookCommand = (command: string): boolean => !!HOOK_COMMAND_PATTERN.exec(command)?.[2]

/** The shell command line with which the owner runs this installation with `args`. */
export function formatCliCommand(kernel: Kernel, ...args: string[]): string {
  const executable = which.sync('backchannel', { nothrow: true })
  const program = executable && realpathSync(executable) === MAIN_SCRIPT ? ['backchannel'] : ['node', MAIN_SCRIPT]
  const dataDirectory = getCustomDataDirectory(kernel)
  const argv = [...program, ...args, ...buildConfigArgs(kernel)]
  return formatTerminalCommand(argv, dataDirectory ? { BACKCHANNEL_HOME: dataDirectory } : {})
}
