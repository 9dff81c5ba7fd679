// The parts of the protocol that several modules read. `codex app-server generate-ts --experimental` prints all of it.

export interface FileChange {
  path: string
  kind: { type: 'add' | 'delete' | 'update'; move_path?: string | null }
  /** Hunks for `update`, and otherwise the file's content. */
  diff: string
}

export type ThreadItem = { id: string; status?: string } & (
  | { type: 'userMessage'; clientId: string | null }
  | {
      type: 'agentMessage'
      text: string
      phase?: 'commentary' | 'partial_answer' | 'final_answer' | null
      questions?: { title: string; options: string[] | null }[] | null
    }
  | { type: 'plan'; text: string }
  | { type: 'commandExecution'; command: string; aggregatedOutput: string | null; exitCode: number | null }
  | { type: 'fileChange'; changes: FileChange[] }
  | {
      type: 'mcpToolCall'
      server: string
      tool: string
      arguments: unknown
      result: { content: { type: string; text?: string }[] } | null
      error: { message: string } | null
    }
  | { type: 'collabAgentToolCall'; tool: string; receiverThreadIds: string[]; prompt: string | null }
  | { type: 'subAgentActivity'; kind: string; agentThreadId: string; agentPath: string }
  | { type: 'webSearch'; query: string }
  | { type: 'imageView'; path: string }
  | { type: 'imageGeneration' | 'contextCompaction' | 'sleep' | 'enteredReviewMode' | 'exitedReviewMode' }
)

export interface TurnError {
  message: string
  codexErrorInfo: string | Record<string, { httpStatusCode?: number | null }> | null
}

export interface Turn {
  id: string
  status: 'completed' | 'interrupted' | 'failed'
  error: TurnError | null
}

export interface PlanStep {
  step: string
  status: 'pending' | 'inProgress' | 'completed'
}

interface TokenCounts {
  totalTokens: number
  inputTokens: number
  outputTokens: number
}

export interface TokenUsage {
  total: TokenCounts
  last: TokenCounts
  modelContextWindow: number | null
}

export interface RateLimitWindow {
  usedPercent: number
  windowDurationMins: number | null
  /** In seconds since the epoch. */
  resetsAt: number | null
}

export interface RateLimits {
  limitId: string | null
  limitName: string | null
  primary: RateLimitWindow | null
  secondary: RateLimitWindow | null
}

interface NotificationParams {
  'turn/started': { turn: Turn }
  'turn/completed': { turn: Turn }
  'turn/plan/updated': { turnId: string; plan: PlanStep[] }
  'item/started': { item: ThreadItem }
  'item/completed': { item: ThreadItem }
  'item/agentMessage/delta': { itemId: string; delta: string }
  'item/plan/delta': { itemId: string; delta: string }
  'item/commandExecution/outputDelta': { itemId: string; delta: string }
  'item/commandExecution/terminalInteraction': { itemId: string }
  'rawResponseItem/completed': { item: { type: string } }
  'rawResponse/completed': object
  'serverRequest/resolved': { requestId: number | string }
  'thread/tokenUsage/updated': { tokenUsage: TokenUsage }
  'account/rateLimits/updated': { rateLimits: RateLimits }
}

export type Notification = {
  [Method in keyof NotificationParams]: { method: Method; params: NotificationParams[Method] & { threadId: string } }
}[keyof NotificationParams]

/** The response to `thread/start` and `thread/resume`. */
export interface ThreadSettings {
  thread: { id: string }
  approvalPolicy: unknown
  approvalsReviewer: string
  sandbox: object
  activePermissionProfile: { id: string } | null
  runtimeWorkspaceRoots: string[]
}

export interface CodexConfig {
  mcp_servers?: Record<string, { command?: string; env_vars?: unknown[] }>
  sandbox_workspace_write?: {
    writable_roots?: string[]
    network_access?: boolean
    exclude_tmpdir_env_var?: boolean
    exclude_slash_tmp?: boolean
  } | null
}
