// Builds the config overrides of a thread. They travel on stdin, so no process argument shows them.
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { getErrorMessage } from '../../../../kernel/index.ts'
import { MCP_SERVER_NAME, MCP_TOKEN_VARIABLE, MCP_URL_VARIABLE, type SessionOptions } from '../../../contracts/index.ts'
import { OMITTED_TOOL_SURFACES } from '../settings.ts'
import { createArgumentError, type ExtraSettings } from './extra-args.ts'
import type { CodexConfig } from './protocol.ts'

/** Values by dotted key. */
export type ConfigOverrides = Record<string, unknown>

/** An override's key cannot quote a dot, so a table with one in a key stays whole. */
const isSplittable = (value: unknown): value is object =>
  value instanceof Object && !Array.isArray(value) && Object.keys(value).every((key) => !key.includes('.'))

function flattenTable(table: object, prefix = ''): [string, unknown][] {
  return Object.entries(table).flatMap(([key, value]) =>
    isSplittable(value) ? flattenTable(value, `${prefix}${key}.`) : [[prefix + key, value]],
  )
}

/** `codex app-server` rejects `--profile`, so the profile's values become overrides. */
export async function readProfile(
  codexHome: string,
  { profile, overriddenKeys }: ExtraSettings,
): Promise<ConfigOverrides> {
  if (!profile) return {}
  const { parse } = await import('smol-toml')
  const table = await readFile(join(codexHome, `${profile}.config.toml`), 'utf8')
    .then((text) => structuredClone(parse(text)))
    .catch((error: unknown) => {
      throw createArgumentError(`--profile ${profile}`, `cannot be read: ${getErrorMessage(error).split('\n')[0]}`)
    })
  const isOverridden = (key: string): boolean => overriddenKeys.some((other) => `${key}.`.startsWith(`${other}.`))
  return Object.fromEntries(flattenTable(table).filter(([key]) => !isOverridden(key)))
}

/** The table at `path` after `overrides`, to a depth of one key. */
export function applyOverrides<Table extends object>(
  table: Table | null | undefined,
  path: string,
  overrides: ConfigOverrides,
): Partial<Table> {
  const entries = Object.entries(overrides)
    .filter(([key]) => key.startsWith(`${path}.`))
    .map(([key, value]) => [key.slice(path.length + 1), value])
  return { ...table, ...Object.fromEntries(entries) }
}

/** Codex merges these into the owner's entry, and rejects an entry with both `command` and `url`. */
export function buildServerOverrides(
  { url, toolNames }: SessionOptions['mcp'],
  config: CodexConfig,
  profile: ConfigOverrides,
): ConfigOverrides {
  const path = `mcp_servers.${MCP_SERVER_NAME}`
  const ownerEntry = applyOverrides(config.mcp_servers?.[MCP_SERVER_NAME], path, profile)
  const transport = ownerEntry.command
    ? { env_vars: [...new Set(ownerEntry.env_vars).add(MCP_URL_VARIABLE)] }
    : { url, bearer_token_env_var: MCP_TOKEN_VARIABLE }
  const tools = Object.fromEntries(toolNames.map((name) => [name, { approval_mode: 'approve' }]))
  const entry = { ...transport, enabled: true, required: true, omit_tools_from: OMITTED_TOOL_SURFACES, tools }
  return Object.fromEntries(flattenTable(entry, `${path}.`))
}
