// The only place that derives a child process's environment from this process's.
import type { Kernel } from '../../kernel/index.ts'
import type { AgentPlugin } from '../contracts/index.ts'
import { listConsumedVariables, listReferencedVariables } from './config/references.ts'

/** A variable that is `undefined` is withheld, also where execa merges this over `process.env`. */
export type Environment = Record<string, string | undefined>

export interface ChildEnvironmentOptions {
  /** Set for this child, over the inherited variables. `undefined` removes one. */
  variables?: Environment
  /** The path of the child's own config entry. A variable that the entry references is inherited. */
  configPath?: string[]
  /** Variables that the child's program reads itself, such as its API key. They are inherited. */
  ownVariables?: string[]
  /** Exempts loopback even if no proxy variable is set, since the child may have a proxy in its own settings. */
  connectsToService?: boolean
  /** Default: `process.env`. */
  parentEnvironment?: Environment
  platform?: NodeJS.Platform
}

/** Describe the user's session rather than hold a secret, so a reference in the config file does not withhold them. */
const SESSION_VARIABLES = [
  /^(PATH|HOME|USER|LOGNAME|SHELL|PWD|HOSTNAME|TERM|EDITOR|TZ|LANG|LANGUAGE|LC_\w+|TMPDIR|TEMP|TMP)$/i,
  /^(DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|SSH_AUTH_SOCK)$/i,
  /^((HTTP|HTTPS|ALL|NO)_PROXY|NODE_USE_ENV_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE)$/i,
  /^(BACKCHANNEL_HOME|JAVA_HOME|VIRTUAL_ENV|NODE_ENV)$/i,
  /^(USERPROFILE|USERNAME|HOMEDRIVE|HOMEPATH|(LOCAL)?APPDATA|PROGRAM(FILES|DATA)|SYSTEM(ROOT|DRIVE)|WINDIR|COMSPEC|PATHEXT)$/i,
]

/** Withheld regardless of the config: the tunnel's default key, and what identifies an agent that started this process. */
const RESERVED_VARIABLES = [
  'CONTROL_PLANE_API_KEY',
  'BACKCHANNEL_MCP_URL',
  'BACKCHANNEL_MCP_TOKEN',
  'BACKCHANNEL_WAKE',
  'BACKCHANNEL_RUN',
]

/** What a program needs to run at all. */
const MINIMAL_VARIABLES = ['HOME', 'LOGNAME', 'PATH', 'SHELL', 'TERM', 'USER', 'LANG', 'LC_ALL', 'TZ', 'TMPDIR']
const MINIMAL_WINDOWS_VARIABLES = [
  'APPDATA',
  'COMSPEC',
  'HOMEDRIVE',
  'HOMEPATH',
  'LOCALAPPDATA',
  'PATHEXT',
  'PROCESSOR_ARCHITECTURE',
  'PROGRAMFILES',
  'SYSTEMDRIVE',
  'SYSTEMROOT',
  'TEMP',
  'USERNAME',
  'USERPROFILE',
]

/** `[::1]` is left out because Python's httpx fails to parse it. */
const LOOPBACK_HOSTS = ['localhost', '127.0.0.1', '::1']

const isSessionVariable = (name: string): boolean => SESSION_VARIABLES.some((pattern) => pattern.test(name))

/** Variable names are case-insensitive on Windows. */
const normalizeName = (name: string, platform: NodeJS.Platform): string =>
  platform === 'win32' ? name.toUpperCase() : name

/** Adds the loopback hosts to `NO_PROXY` and `no_proxy`. Both get one list, since programs differ in which they prefer. */
export function exemptLoopback(environment: Environment, extraHosts: string[] = []): Environment {
  const hosts = `${environment.no_proxy ?? ''},${environment.NO_PROXY ?? ''}`.split(/[\s,]+/).filter(Boolean)
  // Most programs accept the wildcard only as the whole value.
  const isWildcard = hosts.length > 0 && hosts.every((host) => host === '*')
  const value = isWildcard ? '*' : [...new Set([...hosts, ...LOOPBACK_HOSTS, ...extraHosts])].join(',')
  return { ...environment, NO_PROXY: value, no_proxy: value }
}

function applyOptions(inherited: Environment, { variables, connectsToService }: ChildEnvironmentOptions): Environment {
  const environment = { ...inherited, ...variables }
  const hasProxy = Object.entries(environment).some(([name, value]) => value && /^(https?|all)_proxy$/i.test(name))
  // Not unconditional: on macOS and Windows, Python ignores the system's proxy once `no_proxy` is set.
  return hasProxy || connectsToService ? exemptLoopback(environment) : environment
}

function filterEnvironment(environment: Environment, isInherited: (name: string) => boolean): Environment {
  const entries = Object.entries(environment).map(([name, value]) => [name, isInherited(name) ? value : undefined])
  return Object.fromEntries(entries)
}

/** This process's environment, without the variables that the config file consumes for anything but this child. */
export function buildChildEnvironment(
  { config, plugins }: Pick<Kernel, 'config' | 'plugins'>,
  options: ChildEnvironmentOptions = {},
): Environment {
  const { configPath, ownVariables = [], parentEnvironment = process.env, platform = process.platform } = options
  const entry = configPath?.reduce<unknown>((parent, key) => Object(parent)[key], config.raw)
  const consumedNames = [...listConsumedVariables(config.raw), ...RESERVED_VARIABLES]
  const withheldNames = new Set(consumedNames.map((name) => normalizeName(name, platform)))
  const directoryVariables = plugins.flatMap(({ localAgent }: AgentPlugin) => localAgent?.directoryVariables ?? [])
  for (const name of [...listReferencedVariables(entry), ...ownVariables, ...directoryVariables])
    withheldNames.delete(normalizeName(name, platform))

  const isInherited = (name: string): boolean =>
    isSessionVariable(name) || !withheldNames.has(normalizeName(name, platform))
  return applyOptions(filterEnvironment(parentEnvironment, isInherited), options)
}

/** Only `variables` and what any program needs, such as `PATH`: for a child that the owner has not trusted with more. */
export function buildMinimalEnvironment(
  options: Pick<ChildEnvironmentOptions, 'variables' | 'parentEnvironment' | 'platform'> = {},
): Environment {
  const { parentEnvironment = process.env, platform = process.platform } = options
  const names = platform === 'win32' ? [...MINIMAL_VARIABLES, ...MINIMAL_WINDOWS_VARIABLES] : MINIMAL_VARIABLES
  const isInherited = (name: string): boolean => names.includes(normalizeName(name, platform))
  return applyOptions(filterEnvironment(parentEnvironment, isInherited), options)
}

/** For a child that is Backchannel itself, and so needs what the config consumes. */
export function buildServiceEnvironment(variables: Environment = {}): Environment {
  return applyOptions(process.env, { variables })
}
