// The parts of Claude Code's stream-json protocol that the adapter reads, as of version 2.1.361.

export interface TokenUsage {
  input_tokens?: number
  cache_creation_input_tokens?: number
  cache_read_input_tokens?: number
  output_tokens?: number
}

export interface ModelUsage {
  inputTokens: number
  cacheCreationInputTokens: number
  cacheReadInputTokens: number
  outputTokens: number
  costUSD: number
  contextWindow?: number
}

export interface Todo {
  content: string
  status: string
}

/** The union of the built-in tools' parameters. */
export interface ToolInput {
  [name: string]: unknown
  command?: string
  file_path?: string
  content?: string
  old_string?: string
  new_string?: string
  replace_all?: boolean
  plan?: string
  todos?: Todo[]
  taskId?: string
  subject?: string
  status?: string
  questions?: { question: string; multiSelect?: boolean; options: { label: string; description?: string }[] }[]
}

export interface ToolUse {
  type: 'tool_use'
  id: string
  name: string
  input: ToolInput
}

export interface ToolResult {
  type: 'tool_result'
  tool_use_id: string
  content?: string | ContentBlock[]
  is_error?: boolean
}

export type ContentBlock = { type: 'text'; text: string } | ToolUse | ToolResult

/** A tool's structured result. A subagent's calls have none. */
export interface ToolOutput {
  structuredPatch?: { oldStart: number; oldLines: number; newStart: number; newLines: number; lines: string[] }[]
  /** Set if a command's non-zero exit code is not an error, as when `grep` finds nothing. */
  returnCodeInterpretation?: string
  backgroundTaskId?: string
  task?: { id: string }
}

export interface AssistantMessage {
  type: 'assistant'
  message: { content: ContentBlock[] }
  parent_tool_use_id?: string | null
  /** Set on a synthetic message that reports an API error. */
  error?: string
  /** Set on the synthetic message of a slash command that failed. Its result still has `is_error: false`. */
  local_command_outcome?: { kind: string }
}

export interface UserMessage {
  type: 'user'
  uuid?: string
  message: { content: string | ContentBlock[] }
  isReplay?: boolean
  tool_use_result?: ToolOutput
  tool_result_meta?: { id: string; permission_decision?: { decision: string } }[]
}

export interface StreamMessage {
  type: 'stream_event'
  parent_tool_use_id?: string | null
  event:
    | { type: 'message_start'; message: { usage?: TokenUsage } }
    | { type: 'message_delta'; delta: { stop_reason?: string | null }; usage?: TokenUsage }
    | { type: 'content_block_delta'; delta: { text?: string } }
}

export interface TaskNotification {
  subtype: 'task_notification'
  tool_use_id?: string
  status: 'completed' | 'failed' | 'stopped'
  summary?: string
  output_file?: string
}

export type SystemMessage = { type: 'system' } & (
  | { subtype: 'init'; model: string }
  | { subtype: 'status'; status?: string | null; permissionMode?: string; compact_result?: string }
  | { subtype: 'compact_boundary'; compact_metadata: { post_tokens?: number } }
  | { subtype: 'permission_denied'; tool_use_id: string }
  | { subtype: 'background_tasks_changed'; tasks: unknown[] }
  | { subtype: 'task_started'; tool_use_id?: string; is_backgrounded?: boolean }
  | TaskNotification
)

export interface ResultMessage {
  type: 'result'
  /** An API error has `success` here, and `is_error`. */
  subtype?: string
  is_error: boolean
  result?: string
  errors?: string[]
  terminal_reason?: string
  startup_failure_reason?: string
  api_error?: string
  /** Unlike `total_cost_usd`, this excludes what earlier processes of the conversation used. */
  model_usage_since_last_result?: Record<string, ModelUsage>
}

/** `utilization` is from 0 to 1, and `resetsAt` in seconds since the epoch. */
export interface RateLimitWindow {
  utilization?: number
  resetsAt?: number
}

export interface RateLimitInfo extends RateLimitWindow {
  status: 'allowed' | 'allowed_warning' | 'rejected'
  rateLimitType?: string
  unifiedWindows?: Record<string, RateLimitWindow>
}

export type PermissionUpdate = { destination: string } & (
  | { type: 'addRules'; behavior: string; rules: { toolName: string; ruleContent?: string }[] }
  | { type: 'addDirectories'; directories: string[] }
  | { type: 'setMode'; mode: string }
)

export interface PermissionRequest {
  subtype: 'can_use_tool'
  tool_name: string
  tool_use_id: string
  input: ToolInput
  permission_suggestions?: PermissionUpdate[]
  suppress_always_allow_rule?: boolean
  decision_reason?: string
}

export interface InitializeResponse {
  commands?: { name: string; description: string; menuDescription?: string; argumentHint?: string }[]
  models?: { value: string; displayName: string; supportedEffortLevels?: string[] }[]
  current_permission_mode?: string
}

export interface SettingsResponse {
  /** In ascending order of precedence. */
  sources: { source: string; settings: { permissions?: { defaultMode?: string } } }[]
}

export type Message =
  | AssistantMessage
  | UserMessage
  | StreamMessage
  | SystemMessage
  | ResultMessage
  | { type: 'rate_limit_event'; rate_limit_info: RateLimitInfo }
  | { type: 'command_lifecycle'; command_uuid: string; state: 'queued' | 'started' | 'completed' | 'cancelled' }
  | { type: 'control_request'; request_id: string; request: PermissionRequest }
  | { type: 'control_cancel_request'; request_id: string }
  | { type: 'control_response'; response: { subtype: string; request_id: string; response?: object; error?: string } }
