import { homedir } from 'node:os'
import { join } from 'node:path'
import { MCP_SERVER_NAME } from '../../contracts/index.ts'

/** Claude Code prepends this to the names of Backchannel's tools. */
export const TOOL_NAME_PREFIX = `mcp__${MCP_SERVER_NAME}__`

export const getConfigDirectory = (environment?: NodeJS.ProcessEnv): string =>
  (environment ? environment.CLAUDE_CONFIG_DIR : process.env.CLAUDE_CONFIG_DIR) || join(homedir(), '.claude')

/** The file with hooks and permissions. */
export const getSettingsPath = (): string => join(getConfigDirectory(), 'settings.json')

/** The file with `mcpServers`. By default it is outside the config directory. */
export const getMcpConfigPath = (): string => join(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json')

/** The tools that are not bridged from another server. */
export const OWN_TOOL_NAMES = [
  'chat_open',
  'chat_read',
  'chat_write',
  'chat_await',
  'turn_completed',
  'chat_list_attachments',
  'chat_search_attachments',
  'chat_get_attachment',
  'goal_read',
  'goal_set',
  'goal_resume',
  'goal_finish',
  'goal_sleep',
  'rollout_read',
  'rollout_update',
  'continue_task',
  'automation_verify_pairing',
]
