// The input and output format of hooks, which Claude Code and Codex share almost entirely.
import { Type, type Kernel, type Static } from '../../../kernel/index.ts'
import { StdioMeta, type AgentTool, type ToolCall } from '../../contracts/index.ts'
import { listLocalAgents } from '../../lib/local-agents.ts'

const ShortString = Type.String({ maxLength: 300 })
const NullableString = Type.Optional(Type.Union([ShortString, Type.Null()]))

export const HookEvent = Type.Object({
  hook_event_name: ShortString,
  session_id: ShortString,
  /** Present inside a subagent. */
  agent_id: NullableString,
  tool_name: NullableString,
  /** In `StopFailure`, the type of the API error. `last_assistant_message` then has its text. */
  error: NullableString,
  last_assistant_message: NullableString,
  background_tasks: Type.Optional(Type.Array(Type.Object({ type: NullableString }))),
  /** Set by `hook --wait` for a `Stop` that occurred while the service was down. */
  is_replay: Type.Optional(Type.Boolean()),
})
export type HookEvent = Static<typeof HookEvent>

type EventKind = 'toolUse' | 'stop' | 'failure' | 'exit' | 'permissionRequest'

export function getEventKind(event: HookEvent): EventKind | undefined {
  switch (event.hook_event_name) {
    case 'PostToolUse':
    case 'PostToolUseFailure':
      return 'toolUse'
    case 'Stop':
      return 'stop'
    case 'StopFailure':
      return 'failure'
    case 'SessionEnd':
      return 'exit'
    case 'PermissionRequest':
      return 'permissionRequest'
    default:
      return undefined
  }
}

/** Claude Code resumes the turn when a subagent finishes. A shell task is ignored, since it may never exit. */
export const hasRunningSubagents = ({ background_tasks = [] }: HookEvent): boolean =>
  background_tasks.some(({ type }) => type === 'subagent' || type === 'workflow')

const NATIVE_TOOL: AgentTool = {
  name: 'own',
  title: "A tool of the agent's own",
  description: '',
  input: {},
  annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true },
  run: () => ({}),
}

/** The `_meta` keys under which an agent's tool calls may have sent the `session_id` of its hook events. */
export function listSessionKeys(kernel: Kernel): string[] {
  const agentKeys = listLocalAgents(kernel).map(({ sessionKey }) => sessionKey)
  return [...new Set([StdioMeta.session, ...agentKeys])].filter((key) => key !== undefined)
}

/** An event does not name its agent, so its chat and notices are looked up with one synthetic call for each session key. */
export const createToolCalls = (
  { session_id }: HookEvent,
  sessionKeys: string[],
  boundToken: string | undefined,
  signal: AbortSignal,
): ToolCall[] =>
  sessionKeys.map((key) => ({
    tool: NATIVE_TOOL,
    args: {},
    meta: { [key]: session_id },
    boundToken,
    signal,
  }))

export const buildContextOutput = ({ hook_event_name }: HookEvent, text: string): object => ({
  hookSpecificOutput: { hookEventName: hook_event_name, additionalContext: `Backchannel: ${text}` },
})

export const buildContinueOutput = (text: string): object => ({ decision: 'block', reason: `Backchannel: ${text}` })
