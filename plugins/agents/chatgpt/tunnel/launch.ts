// Builds the tunnel-client command line from `openaiTunnel`. Error messages are shown to the owner.
import { readFileSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import type { Kernel } from '../../../../kernel/index.ts'
import { expandTilde } from '../../../lib/paths.ts'
import { buildChildEnvironment, type Environment } from '../../../lib/child-environment.ts'
import type { RequestLimits } from '../../../lib/request-limits.ts'
import { decodeText } from '../../../lib/text.ts'
import type { OpenaiTunnel } from './config.ts'

export interface Invocation {
  command: string
  args: string[]
  env: Environment
  secrets: string[]
}

export interface LaunchOptions extends Invocation {
  /** The file to which tunnel-client writes the URL of its health server. */
  urlFile: string
}

const AUTHORIZATION_VARIABLE = 'BACKCHANNEL_AUTHORIZATION'

/** OpenAI allows 120 s and 10 MiB a request. The margins are for its own queueing and framing. */
const HOSTED_LIMITS: Required<RequestLimits> = {
  maxDurationMs: 110_000,
  maxResponseBytes: 10_000_000,
  maxRequestsPerMinute: 600,
}

export const maskSecrets = (text: string, secrets: string[]): string =>
  secrets.reduce((masked, secret) => masked.replaceAll(secret, '[hidden]'), text)

export const formatNotInstalledError = (command: string): string =>
  `The program "${command}" was not found. Install it with \`brew install openai/tools/tunnel-client\` or from OpenAI's release archive, or set openaiTunnel.clientPath.`

const resolveConfigPath = (configuredPath: string, directory: string): string =>
  resolve(directory, expandTilde(configuredPath.trim()))

/** A bare name is looked up on the PATH. */
export const resolveCommand = ({ clientPath }: OpenaiTunnel, directory: string): string =>
  /[/\\]/.test(clientPath) ? resolveConfigPath(clientPath, directory) : clientPath

export function readApiKey({ apiKeyRef }: OpenaiTunnel, directory: string): string {
  const name = apiKeyRef.slice(apiKeyRef.indexOf(':') + 1).trim()
  if (apiKeyRef.startsWith('env:')) {
    const key = process.env[name]?.trim()
    if (key) return key
    // The key itself may have been pasted in place of the name.
    const variable = /^\w{1,64}$/.test(name) ? name : 'The variable that openaiTunnel.apiKeyRef names'
    throw new Error(
      `${variable} is not set in Backchannel's environment. Set it to the tunnel's runtime key, or set openaiTunnel.apiKeyRef to "file:PATH".`,
    )
  }
  const file = resolveConfigPath(name, directory)
  let key: string
  try {
    key = decodeText(readFileSync(file)).trim()
  } catch (error) {
    throw new Error(`The key file ${file} could not be read (${(error as NodeJS.ErrnoException).code}).`)
  }
  if (!/^[!-~]+$/.test(key)) throw new Error(`${file} must hold the tunnel's runtime key and nothing else.`)
  return key
}

/** Declares `HOSTED_LIMITS` in the query of `mcpUrl`, from which the `mcp` plugin enforces them. */
function addHostedLimits(mcpUrl: string): string {
  const url = new URL(mcpUrl)
  for (const [name, value] of Object.entries(HOSTED_LIMITS)) url.searchParams.set(name, `${value}`)
  return url.href
}

/** Builds the command for the MCP server at `url`. `leadingArgs` begin with tunnel-client's subcommand. */
export function buildInvocation(
  leadingArgs: string[],
  tunnel: OpenaiTunnel,
  kernel: Kernel,
  { url, token }: { url: string; token: string },
): Invocation {
  const key = readApiKey(tunnel, dirname(kernel.config.file))
  const flags = {
    '--control-plane.tunnel-id': tunnel.tunnelId,
    '--mcp.server-url': addHostedLimits(url),
    '--mcp.extra-headers': `Authorization: env:${AUTHORIZATION_VARIABLE}`,
    '--mcp.max-concurrent-requests': `${tunnel.maxConcurrentRequests}`,
    '--health.listen-addr': '127.0.0.1:0',
  }
  // Pass secrets in the environment, because any local user can read a process's arguments.
  const variables = {
    CONTROL_PLANE_API_KEY: key,
    [AUTHORIZATION_VARIABLE]: `Bearer ${token}`,
    ...(tunnel.organizationId && { CONTROL_PLANE_ORGANIZATION_ID: tunnel.organizationId }),
  }
  return {
    command: resolveCommand(tunnel, dirname(kernel.config.file)),
    args: [...leadingArgs, ...Object.entries(flags).flat()],
    env: buildChildEnvironment(kernel, { variables, connectsToService: true }),
    secrets: [key, token],
  }
}
