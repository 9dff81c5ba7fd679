import { delimiter, dirname, join, resolve } from 'node:path'
import type { Kernel } from '../../../kernel/index.ts'
import { listConsumedVariables } from '../../lib/config/references.ts'
import { packageRoot } from '../../lib/package.ts'
import { listLocalAgents } from '../../lib/local-agents.ts'
import { findStableNodePath, listPersistentPathEntries } from '../../lib/node-path.ts'
import type { LaunchSpec } from './service-manager.ts'

/** Set by both service managers. */
const LOGIN_VARIABLES = ['HOME', 'USER', 'LOGNAME', 'SHELL']

/** Without these variables, an agent that the service starts uses other settings and logins than in the shell. */
export const listAgentDirectoryVariables = (kernel: Kernel): string[] =>
  listLocalAgents(kernel).flatMap(({ directoryVariables = [] }) => directoryVariables)

function getAgentDirectoryVariables(kernel: Kernel): Record<string, string> {
  const names = listAgentDirectoryVariables(kernel).filter((name) => process.env[name])
  return Object.fromEntries(names.map((name) => [name, resolve(process.env[name]!)]))
}

/**
 * A systemd unit can start before the desktop has published its display, and the browser companion needs one. Omits
 * what is valid for one session only: a display that SSH forwards, and an authority file with a random name.
 */
function getDisplayVariables(): Record<string, string> {
  const { DISPLAY, WAYLAND_DISPLAY, XAUTHORITY } = process.env
  const variables: Record<string, string> = {}
  if (WAYLAND_DISPLAY) variables.WAYLAND_DISPLAY = WAYLAND_DISPLAY
  if (!DISPLAY?.startsWith(':')) return variables
  variables.DISPLAY = DISPLAY
  if (XAUTHORITY?.endsWith('Xauthority')) variables.XAUTHORITY = XAUTHORITY
  return variables
}

/**
 * Uses the current Node executable and installation, and the shell's PATH, which is needed to find the agents'
 * commands.
 */
export function buildLaunch(kernel: Kernel): LaunchSpec {
  const { home, config } = kernel
  const nodePath = findStableNodePath()
  const configArgs = config.file === join(home, 'config.json') ? [] : ['--config', config.file]
  const pathEntries = new Set([...listPersistentPathEntries(), dirname(nodePath)])
  return {
    argv: [nodePath, join(packageRoot, 'dist', 'service', 'main.js'), 'serve', ...configArgs],
    home,
    variables: {
      BACKCHANNEL_HOME: home,
      PATH: [...pathEntries].join(delimiter),
      ...getAgentDirectoryVariables(kernel),
      ...(process.platform === 'linux' && getDisplayVariables()),
    },
  }
}

/** Returns one warning if the config file references variables that `launch` does not set. */
export function listMissingVariableWarnings({ config }: Kernel, launch: LaunchSpec): string[] {
  // `saved` adds the defaults, such as the tunnel's `env:` key.
  const names = new Set([...listConsumedVariables(config.raw), ...listConsumedVariables(config.saved)])
  for (const name of [...LOGIN_VARIABLES, ...Object.keys(launch.variables)]) names.delete(name)
  if (names.size === 0) return []
  return [
    `Warning: it does not get this shell's ${[...names].join(', ')}, which ${config.file} needs. Use \${file:path} there in place of \${env:NAME}, and file:path in place of env:NAME.`,
  ]
}
