// Finds the entries of Codex's config that connect to Backchannel but leave its tools in code mode.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Kernel } from '../../../kernel/index.ts'
import { MCP_SERVER_NAME } from '../../contracts/index.ts'
import { ENDPOINT_FILE_NAMES, readEndpointFile } from '../../lib/endpoint-file.ts'
import { OMITTED_TOOL_SURFACES } from './settings.ts'

interface ServerEntry {
  command?: string
  args?: string[]
  url?: string
  env_vars?: unknown[]
  omit_tools_from?: string[] | null
}

export type ServerEntries = Record<string, ServerEntry>

const STDIO_COMMAND_PATTERN = /(\bbackchannel(\.cmd)?|[/\\]dist[/\\]service[/\\]main\.js) mcp( |$)/
const LOOPBACK_HOSTS = ['localhost', '127.0.0.1']

/** The port on which the service last listened. Another MCP server may have the configured port before the first start. */
function readAgentPort({ home }: Kernel): number | undefined {
  return existsSync(join(home, ENDPOINT_FILE_NAMES.agent)) ? readEndpointFile(home, 'agent').port : undefined
}

function isBackchannelServer({ command, args, url }: ServerEntry, kernel: Kernel): boolean {
  if (command) return STDIO_COMMAND_PATTERN.test([command, ...(args ?? [])].join(' '))
  const parsedUrl = URL.parse(url ?? '')
  if (!parsedUrl || !LOOPBACK_HOSTS.includes(parsedUrl.hostname) || !parsedUrl.pathname.startsWith('/mcp')) return false
  return Number(parsedUrl.port) === readAgentPort(kernel)
}

const hasDirectTools = ({ omit_tools_from: omittedSurfaces }: ServerEntry): boolean =>
  OMITTED_TOOL_SURFACES.every((surface) => omittedSurfaces?.includes(surface))

/** Covers the entry that `connect` writes, and any that the owner added under another name. */
export function listCodeModeServers(servers: ServerEntries | undefined, kernel: Kernel): string[] {
  return Object.entries(servers ?? {})
    .filter(
      ([name, entry]) => !hasDirectTools(entry) && (name === MCP_SERVER_NAME || isBackchannelServer(entry, kernel)),
    )
    .map(([name]) => name)
    .sort()
}
