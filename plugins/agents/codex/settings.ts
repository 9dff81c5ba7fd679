import { homedir } from 'node:os'
import { join } from 'node:path'

/**
 * The value of `mcp_servers.<name>.omit_tools_from` that makes a server's tools direct calls. By default Codex's models
 * call MCP tools from a script and see only what it prints, so a result with the owner's message can go unread.
 */
export const OMITTED_TOOL_SURFACES = ['code_mode', 'deferred']

export const getConfigDirectory = (environment?: NodeJS.ProcessEnv): string =>
  (environment ? environment.CODEX_HOME : process.env.CODEX_HOME) || join(homedir(), '.codex')
export const getConfigPath = (): string => join(getConfigDirectory(), 'config.toml')
export const getHooksPath = (): string => join(getConfigDirectory(), 'hooks.json')
