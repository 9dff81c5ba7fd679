import type { SessionCapabilities, SlashCommand } from './agent-session.ts'

/** The fields of an ACP tool call whose content differs between agents. */
export interface AcpToolCall {
  title?: string | null
  kind?: string | null
  rawInput?: unknown
  rawOutput?: unknown
  _meta?: Record<string, unknown> | null
}

export interface AcpToolCallDetails {
  exitCode?: number
  /** A file that the call has created without reporting a diff. */
  createdFile?: { path: string; text: string }
}

/** A program that speaks the Agent Client Protocol, version 1. The `acp` plugin makes a session adapter of it. */
export interface AcpAgent {
  /** In lower case: the `agent` of `chat.create`, and its key in `acpAgents`. */
  name: string
  title: string
  /** The agent is offered while this is on `PATH`. */
  program: string
  args: string[]
  /** Tells the owner how to sign in, as a sentence. */
  signInHint: string
  /** The cause and the fix, shown once in a chat if the agent does not connect to Backchannel's MCP server. */
  missingToolsHint?: string
  /** Environment variables that the program inherits even if the config file references them elsewhere. */
  credentialVariables?: string[]
  /** Environment variables for the program. Each applies only if the owner's environment and config do not set it. */
  defaultVariables?: Record<string, string>
  /** Concurrent starts of the program can fail, so each waits until the previous one has answered `initialize`. */
  startsSerially?: boolean
  /** The program has no `session/options`, so it is not started only to ask for its models. */
  skipsProbe?: boolean
  /** The modes that are known without starting the program. They replace the reported ones with the same ids. */
  modes?: SessionCapabilities['accessLevels']
  /** A mode change does not apply to the running turn. */
  readsModePerTurn?: boolean
  /** Commands that the agent runs but does not report. */
  commands?: SlashCommand[]
  /**
   * The `allow_always` options that expire with the process: each `optionId`, with what it permits by the tool
   * call's `kind`. Only these are offered as `allow_for_chat`, since any other may change the agent's settings permanently.
   */
  sessionScopedOptions?: Record<string, { default: string; [kind: string]: string }>
  /** Matches a text chunk that reports a mode change, and captures the mode's id. */
  modeChangePattern?: RegExp
  /** The `_meta` key that marks the first text chunk of a retried response, which supersedes the text so far. */
  retryMetaKey?: string
  /** Matches the error for an unknown session id, if the agent gives that no error code of its own. */
  missingSessionPattern?: RegExp
  /**
   * Returns the tool's name if Backchannel's MCP server provides it. A permission request for such a tool is granted,
   * so if `isPermissionRequest`, use only fields that the model cannot set.
   */
  getBackchannelToolName?(toolCall: AcpToolCall, context: { isPermissionRequest: boolean }): string | undefined
  /** The arguments with which `program` opens a session in a terminal. */
  buildResumeArgs?: (sessionId: string) => string[]
  parseToolCall?(toolCall: AcpToolCall): AcpToolCallDetails
}
