// Converts a turn's text, tool calls and plan to timeline items.
import { randomUUID } from 'node:crypto'
import type { ContentChunk, PlanEntry, ToolCallUpdate } from '@agentclientprotocol/sdk'
import type { AcpAgent, AgentEvent, SessionOptions, TimelineStatus, TimelineUpdate } from '../../contracts/index.ts'
import { buildDiff, getExitCode, getItemKind, getText, getTitle, mergeToolCall } from './tool-calls.ts'

export interface ToolItem {
  id: string
  call: ToolCallUpdate
  status: TimelineStatus
  /** Such a call needs no approval and has no timeline item. */
  isBackchannelTool: boolean
  /** As last emitted. */
  title?: string
  output: string
  diff: string
}

export type ItemTracker = ReturnType<typeof createItemTracker>

function getStatus({ status }: ToolCallUpdate, exitCode: number | undefined): TimelineStatus {
  if (status === 'completed') return exitCode ? 'failed' : 'completed'
  return status === 'failed' ? 'failed' : 'running'
}

const formatPlanEntry = ({ content, status }: PlanEntry): string =>
  `- [${status === 'completed' ? 'x' : ' '}] ${content.replaceAll('\n', ' ')}`

export function createItemTracker(
  agent: AcpAgent,
  { directory, mcp }: Pick<SessionOptions, 'directory' | 'mcp'>,
  emit: (event: AgentEvent) => void,
) {
  // Item ids are generated, because some agents reuse a `toolCallId` in a later turn.
  const toolItems = new Map<string, ToolItem>()
  let textItem: { id: string; messageId?: string | null; text: string } | undefined
  let planId: string | undefined

  const emitItem = (item: TimelineUpdate): void => emit({ type: 'item', item })

  function closeText(status: TimelineStatus = 'completed'): void {
    if (textItem) emitItem({ id: textItem.id, status })
    textItem = undefined
  }

  function appendText({ content, messageId, _meta }: ContentChunk): void {
    const link = content.type === 'resource_link' ? `[${content.name}](${content.uri})` : ''
    const text = content.type === 'text' ? content.text : link
    if (agent.retryMetaKey && _meta?.[agent.retryMetaKey]) closeText('interrupted')
    else if (messageId && messageId !== textItem?.messageId) closeText()
    if (!text) return
    if (!textItem) {
      textItem = { id: randomUUID(), messageId, text: '' }
      emitItem({ id: textItem.id, kind: 'text', title: '' })
    }
    textItem.text += text
    emit({ type: 'delta', itemId: textItem.id, text })
  }

  function isBackchannelToolCall(call: ToolCallUpdate, isPermissionRequest: boolean): boolean {
    const toolName = agent.getBackchannelToolName?.(call, { isPermissionRequest })
    return toolName !== undefined && mcp.toolNames.includes(toolName)
  }

  function createToolItem(call: ToolCallUpdate): ToolItem {
    closeText()
    const isBackchannelTool = isBackchannelToolCall(call, false)
    return { id: randomUUID(), call, status: 'running', isBackchannelTool, output: '', diff: '' }
  }

  function updateToolCall(
    update: ToolCallUpdate,
    { isPermissionRequest = false, isInterrupted = false } = {},
  ): ToolItem {
    const item = toolItems.getOrInsertComputed(update.toolCallId, () => createToolItem(update))
    if (isPermissionRequest) item.isBackchannelTool = isBackchannelToolCall(update, true)
    const call = mergeToolCall(item.call, update)
    item.call = call
    if (item.isBackchannelTool || item.status === 'denied' || item.status === 'interrupted') return item

    const details = agent.parseToolCall?.(call) ?? {}
    const exitCode = getExitCode(call, details)
    const reportedStatus = getStatus(call, exitCode)
    // Agents report a command that the interrupt has killed as completed, without an exit code.
    const isKilled = isInterrupted && item.status === 'running' && call.kind === 'execute' && exitCode === undefined
    const status = isKilled && reportedStatus !== 'running' ? 'interrupted' : reportedStatus
    const title = getTitle(call, directory)
    const changes: Partial<TimelineUpdate> = {}
    if (title !== item.title || update.kind) Object.assign(changes, { kind: getItemKind(call), title })
    if (status !== item.status) Object.assign(changes, { status }, exitCode !== undefined && { exitCode })
    // The first diff is the one that the owner approves. A later one may cover only the replaced fragment.
    const diff = !item.diff && buildDiff(call, directory, details.createdFile)
    if (diff) changes.diff = diff
    // Each update holds the whole output. The text of a pending call describes the call instead.
    const output = update.content && call.status !== 'pending' ? getText(call) : item.output
    const isAppended = item.status === 'running' && status === 'running' && output.startsWith(item.output)
    if (output !== item.output && !isAppended) changes.output = output

    if (Object.keys(changes).length > 0) emitItem({ id: item.id, ...changes })
    if (output !== item.output && isAppended)
      emit({ type: 'delta', itemId: item.id, text: output.slice(item.output.length) })
    return Object.assign(item, { status, title, output, diff: diff || item.diff })
  }

  function closeToolItem(item: ToolItem, status: TimelineStatus): void {
    if (item.status !== 'running') return
    item.status = status
    if (item.title !== undefined) emitItem({ id: item.id, status })
  }

  function updatePlan(entries: PlanEntry[]): void {
    planId ??= randomUUID()
    const output = entries.map(formatPlanEntry).join('\n')
    emitItem({ id: planId, kind: 'plan', title: 'Plan', status: 'completed', output })
  }

  /** Closes the open items with `status`. Returns the text that no tool call has followed. */
  function closeItems(status: 'completed' | 'interrupted'): { reply?: string; replyItemId?: string } {
    const reply = textItem?.text.trim() ? { reply: textItem.text, replyItemId: textItem.id } : {}
    closeText(status)
    for (const item of toolItems.values()) closeToolItem(item, status)
    toolItems.clear()
    planId = undefined
    return reply
  }

  return { appendText, updateToolCall, closeToolItem, updatePlan, closeItems }
}
