import { collection, findInvalidField } from '../../kernel/index.ts'
import type { AgentSession, SessionCapabilities } from './agent-session.ts'
import type { SessionHistory, TerminalSupport } from './session-history.ts'
import type { ProcessOptions } from './session-processes.ts'

export interface SessionOptions extends ProcessOptions {
  /** The `AgentSession.id` of the conversation to resume. Absent for a new conversation. */
  resumeId?: string
  directory: string
  model?: string
  effort?: string
  /** The id of one of `accessLevels`. */
  access?: string
  /**
   * The agent may only read files, whatever its settings and `extraArgs` allow. It gets no MCP server, so `mcp` is empty,
   * and its conversation is not stored.
   */
  isReadOnly?: boolean
  /** What the owner has allowed for the chat, as the `approval` events of earlier processes encoded it. */
  grants?: string[]
  /** Added to the agent's system prompt, or to its first message if the protocol has none. */
  instructions: string
  /**
   * Backchannel's MCP server. `token` is a secret: keep it out of `args`. The process has it in `MCP_TOKEN_VARIABLE`,
   * and `url` with the token appended in `MCP_URL_VARIABLE`. The tools in `toolNames` need no approval.
   */
  mcp: { url: string; token: string; toolNames: string[] }
}

/** Translates between one agent's protocol and `AgentSession`. */
export interface SessionAdapter {
  /** In lower case: the `agent` of `chat.create`. */
  name: string
  title: string
  /** The agent is offered while this is on `PATH`, or always if `isConfigured`. */
  program: string
  isConfigured?: boolean
  /** The config key with this agent's settings. Its `${env:…}` variables reach the process. */
  configPath?: string[]
  /** Environment variables that the program inherits even if the config file references them elsewhere. */
  credentialVariables?: string[]
  /** Environment variables for the program. Each applies only if the owner's environment and config do not set it. */
  defaultVariables?: Record<string, string>
  /** The `_meta` key that holds the conversation's id in the agent's tool calls. */
  sessionKey?: string
  /** The permission modes that are known without starting the program. The first is the default. */
  accessLevels: NonNullable<SessionCapabilities['accessLevels']>
  /** `open` enforces `isReadOnly`, so the agent can review a goal. */
  supportsReadOnly?: boolean
  /** Tells the owner how to sign in, as a sentence. */
  signInHint: string
  /** The cause and the fix, shown once in a chat if its process completes a turn without any request to `mcp.url`. */
  missingToolsHint?: string
  /** Resolves when the session can take a prompt. Rejects with a `SessionError` if the cause is known. */
  open(options: SessionOptions): Promise<AgentSession>
  /** Reads the capabilities without opening a conversation, which would run the owner's hooks and servers. */
  probe?(options: ProcessOptions): Promise<SessionCapabilities>
  history?: SessionHistory
  terminal?: TerminalSupport
}

export const SessionAdapters = collection<SessionAdapter>('sessions.adapters@1', 'name', (adapter) =>
  findInvalidField(adapter, { name: 'string', program: 'string', accessLevels: 'object', open: 'function' }),
)
