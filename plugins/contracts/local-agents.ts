import type { Kernel } from '../../kernel/index.ts'
import type { ClientSetup } from './client-setup.ts'
import type { TerminalAdapter } from './terminal-adapters.ts'

/** The name of Backchannel's entry in an agent's MCP config. */
export const MCP_SERVER_NAME = 'backchannel'
/** The environment variable with a started agent's MCP URL, which includes its token. */
export const MCP_URL_VARIABLE = 'BACKCHANNEL_MCP_URL'
/** The environment variable with that token alone. */
export const MCP_TOKEN_VARIABLE = 'BACKCHANNEL_MCP_TOKEN'

/** An agent program on the service's computer. */
export interface LocalAgent {
  /** In lower case. The argument of `connect`, and the key in `commandAgents`. */
  name: string
  title: string
  /** The `_meta` key that holds the conversation's id in the agent's tool calls. */
  sessionKey?: string
  /** Matches the environment variables that tie a process to one session. A started service or agent inherits none. */
  sessionVariablePattern?: RegExp
  /** The environment variables that locate the agent's settings and login. Children inherit them; `service install` saves them. */
  directoryVariables?: string[]
  /** The program of the plugin's session adapter, which `doctor` runs with `--version`. */
  program?: string
  client?: ClientSetup
  /** Called once, on first use. Needs `sessionKey`. `signal` aborts when the service stops. */
  loadTerminalAdapter?(kernel: Kernel, signal: AbortSignal): Promise<TerminalAdapter>
}
