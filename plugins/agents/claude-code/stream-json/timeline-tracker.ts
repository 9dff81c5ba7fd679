// Emits the timeline items of one process.
import { randomUUID } from 'node:crypto'
import type { AgentEvent, SessionOptions, TimelineItem } from '../../../contracts/index.ts'
import { asString } from '../../../lib/text.ts'
import { TOOL_NAME_PREFIX } from '../settings.ts'
import { applyPlanTool, formatPlan, PLAN_TOOLS, type Plan } from './plan.ts'
import type { AssistantMessage, Message, SystemMessage, ToolResult, ToolUse, UserMessage } from './protocol.ts'
import { describeTaskResult, describeToolResult, describeToolUse } from './tool-items.ts'

export interface TimelineTracker {
  handleMessage(message: Message): void
  /** The item of a running tool call, if it has one. */
  findItemId(toolUseId: string): string | undefined
  /** Sets the status that the call gets when its error result arrives. */
  setCancelStatus(toolUseId: string, status: 'denied' | 'interrupted'): void
  /** Marks each running foreground call as interrupted. */
  handleInterrupt(): void
  /** The last text of the model's current response, unless a tool call follows it. */
  getFinalText(): TextItem | undefined
  /** Returns the id of the turn's last text item if its text is `reply`. */
  endTurn(reply?: string): string | undefined
}

interface TextItem {
  id: string
  text: string
}

interface ToolCall {
  toolUse: ToolUse
  /** Absent if the call is not shown. */
  item?: Pick<TimelineItem, 'id'> & Partial<TimelineItem>
  cancelStatus?: 'denied' | 'interrupted'
  isSubagentCall: boolean
  isBackground?: boolean
}

interface TrackerOptions {
  directory: string
  mcp: Pick<SessionOptions['mcp'], 'toolNames'>
  /** Set if the process outlives the tracker. A later tracker with this prefix ends the calls that this one started. */
  stableIdPrefix?: string
}

export function createTimelineTracker(
  { directory, mcp, stableIdPrefix }: TrackerOptions,
  emit: (event: AgentEvent) => void,
): TimelineTracker {
  const hiddenTools = new Set([...mcp.toolNames.map((name) => TOOL_NAME_PREFIX + name), ...PLAN_TOOLS, 'ToolSearch'])
  const idPrefix = stableIdPrefix ?? randomUUID().slice(0, 8)
  const calls = new Map<string, ToolCall>()
  let plan: Plan = new Map()
  let planItemId: string | undefined
  let streamingItemId: string | undefined
  let compactionItemId: string | undefined
  let lastText: TextItem | undefined
  let finalText: TextItem | undefined

  const getItemId = (toolUseId: string): string => `${idPrefix}-${toolUseId}`
  const emitItem = (id: string, fields: Partial<TimelineItem>): void => emit({ type: 'item', item: { ...fields, id } })

  function appendText(text: string): void {
    if (!streamingItemId) {
      streamingItemId = randomUUID()
      emitItem(streamingItemId, { kind: 'text', title: '' })
    }
    emit({ type: 'delta', itemId: streamingItemId, text })
  }

  function abandonStreamingText(): void {
    if (streamingItemId) emitItem(streamingItemId, { status: 'interrupted' })
    streamingItemId = undefined
  }

  function startResponse(): void {
    // Claude Code retries a request whose stream breaks.
    abandonStreamingText()
    finalText = undefined
  }

  function completeText(output: string, parentId?: string): void {
    const fields = { kind: 'text', title: '', status: 'completed', output } as const
    if (parentId) return emitItem(randomUUID(), { ...fields, parentId })
    lastText = { id: streamingItemId ?? randomUUID(), text: output }
    finalText = lastText
    streamingItemId = undefined
    emitItem(lastText.id, fields)
  }

  function startCall(toolUse: ToolUse, parentId?: string): void {
    const call: ToolCall = { toolUse, isSubagentCall: parentId !== undefined }
    calls.set(toolUse.id, call)
    if (!parentId) finalText = undefined
    if (hiddenTools.has(toolUse.name)) return
    call.item = { id: getItemId(toolUse.id), ...describeToolUse(toolUse, directory), ...(parentId && { parentId }) }
    emitItem(call.item.id, call.item)
  }

  function handleAssistantMessage({ message, parent_tool_use_id: parentToolUseId, error }: AssistantMessage): void {
    // The turn's failure repeats the text of an error.
    if (error) return
    const parentId = parentToolUseId ? getItemId(parentToolUseId) : undefined
    for (const block of message.content) {
      if (block.type === 'text' && asString(block.text)) completeText(block.text, parentId)
      else if (block.type === 'tool_use') startCall(block, parentId)
    }
  }

  function endCall(result: ToolResult, { tool_use_result: output, tool_result_meta: metadata }: UserMessage): void {
    const call = calls.get(result.tool_use_id)
    if (!call) {
      // The call started before a restart of the service. The timeline ignores the update if it has no such item.
      if (stableIdPrefix) emitItem(getItemId(result.tool_use_id), describeToolResult({}, result))
      return
    }
    // A command also moves to the background when it times out.
    if (output?.backgroundTaskId) call.isBackground = true
    // The result of a background call only confirms its start.
    if (call.isBackground && !result.is_error) return
    calls.delete(result.tool_use_id)
    if (PLAN_TOOLS.includes(call.toolUse.name) && !result.is_error && !call.isSubagentCall) {
      plan = applyPlanTool(plan, call.toolUse, output)
      planItemId ??= randomUUID()
      emitItem(planItemId, { kind: 'plan', status: 'completed', ...formatPlan(plan) })
    }
    if (!call.item) return
    const fields = describeToolResult(call.item, result, output)
    const decision = metadata?.find(({ id }) => id === result.tool_use_id)?.permission_decision?.decision
    const cancelStatus = call.cancelStatus ?? (decision === 'reject' ? 'denied' : undefined)
    emitItem(call.item.id, result.is_error && cancelStatus ? { ...fields, status: cancelStatus } : fields)
  }

  function setCancelStatus(toolUseId: string, status: ToolCall['cancelStatus']): void {
    const call = calls.get(toolUseId)
    if (call) call.cancelStatus ??= status
  }

  function handleSystemMessage(message: SystemMessage): void {
    if (message.subtype === 'permission_denied') {
      setCancelStatus(message.tool_use_id, 'denied')
    } else if (message.subtype === 'task_started') {
      const call = calls.get(message.tool_use_id ?? '')
      if (call) call.isBackground = message.is_backgrounded
    } else if (message.subtype === 'task_notification') {
      const call = calls.get(message.tool_use_id ?? '')
      if (!call?.isBackground) return
      calls.delete(call.toolUse.id)
      if (call.item) emitItem(call.item.id, describeTaskResult(call.item, message))
    } else if (message.subtype === 'status' && message.status === 'compacting') {
      compactionItemId ??= randomUUID()
      emitItem(compactionItemId, { kind: 'tool', title: 'Compact the conversation' })
    } else if (message.subtype === 'status' && message.compact_result && compactionItemId) {
      emitItem(compactionItemId, { status: message.compact_result === 'success' ? 'completed' : 'failed' })
      compactionItemId = undefined
    }
  }

  return {
    handleMessage(message) {
      if (message.type === 'stream_event' && !message.parent_tool_use_id) {
        const { event } = message
        if (event.type === 'content_block_delta' && event.delta.text) appendText(event.delta.text)
        else if (event.type === 'message_start') startResponse()
      } else if (message.type === 'assistant') {
        handleAssistantMessage(message)
      } else if (message.type === 'user' && Array.isArray(message.message.content)) {
        for (const block of message.message.content) if (block.type === 'tool_result') endCall(block, message)
      } else if (message.type === 'system') {
        handleSystemMessage(message)
      }
    },
    findItemId: (toolUseId) => calls.get(toolUseId)?.item?.id,
    setCancelStatus,
    getFinalText: () => finalText,
    handleInterrupt() {
      for (const [toolUseId, call] of calls) if (!call.isBackground) setCancelStatus(toolUseId, 'interrupted')
    },
    endTurn(reply) {
      abandonStreamingText()
      const replyItemId = lastText && lastText.text.trim() === reply?.trim() ? lastText.id : undefined
      lastText = undefined
      planItemId = undefined
      compactionItemId = undefined
      return replyItemId
    },
  }
}
