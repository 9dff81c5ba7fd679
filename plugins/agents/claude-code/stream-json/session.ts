// One conversation in a Claude Code process.
import { Readable } from 'node:stream'
import type { AgentEvent, AgentSession, JsonProcess, Prompt, SessionOptions } from '../../../contracts/index.ts'
import { createSessionError } from '../../../lib/session-error.ts'
import { createAccessControl } from './access.ts'
import { convertCapabilities } from './capabilities.ts'
import { createConnection } from './connection.ts'
import { buildGrantArgs, listGrants } from './grants.ts'
import { buildApprovalRequest, buildPermissionResult } from './permissions.ts'
import { buildUserMessage, loadImageBlocks } from './prompts.ts'
import type { InitializeResponse, Message, PermissionRequest } from './protocol.ts'
import { createTimelineTracker } from './timeline-tracker.ts'
import { createTurnTracker } from './turn-tracker.ts'
import { createUsageTracker } from './usage-tracker.ts'

export async function openSession(id: string, child: JsonProcess, options: SessionOptions): Promise<AgentSession> {
  const events = new Readable({ objectMode: true, read() {} })
  const openRequests = new Map<string, PermissionRequest>()
  const connection = createConnection(child, handleMessage)
  const access = createAccessControl(connection, emit)
  const timeline = createTimelineTracker(options, emit)
  const turns = createTurnTracker(timeline, emit)
  const trackUsage = createUsageTracker(emit)
  /** The argument of the `/model` command that the current turn runs. */
  let requestedModel: string | undefined
  void connection.closed.then(() => events.push(null))

  function emit(event: AgentEvent): void {
    if (connection.isClosed()) return
    if (event.type === 'turn_end') reportModelChange(event.status === 'completed' ? event.reply : undefined)
    events.push(event)
  }

  /** Only its output indicates whether `/model` has applied the name. */
  function reportModelChange(output: string | undefined): void {
    if (requestedModel && output?.startsWith('Set model to'))
      emit({ type: 'model', model: requestedModel === 'default' ? undefined : requestedModel })
    requestedModel = undefined
  }

  function openApproval(requestId: string, request: PermissionRequest): void {
    if (request.subtype !== 'can_use_tool') throw new Error(`unsupported request subtype "${String(request.subtype)}"`)
    const itemId = timeline.findItemId(request.tool_use_id)
    const approval = buildApprovalRequest(request, options.directory)
    openRequests.set(requestId, request)
    if (itemId && approval.diff) emit({ type: 'item', item: { id: itemId, diff: approval.diff } })
    emit({
      type: 'approval',
      requestId,
      itemId,
      request: approval,
      grants: listGrants(request).flatMap(buildGrantArgs),
    })
  }

  function handleMessage(message: Message): void {
    if (message.type === 'control_request') {
      openApproval(message.request_id, message.request)
    } else if (message.type === 'control_cancel_request') {
      if (openRequests.delete(message.request_id)) emit({ type: 'approval_withdrawn', requestId: message.request_id })
    } else if (message.type === 'system' && message.subtype === 'background_tasks_changed') {
      emit({ type: 'background', isActive: message.tasks.length > 0 })
    } else if (message.type === 'system' && message.subtype === 'status' && message.permissionMode) {
      access.handleModeChange(message.permissionMode)
    }
    try {
      timeline.handleMessage(message)
      trackUsage(message)
    } finally {
      // Last, so that `turn_end` follows the turn's other events. A result with malformed usage also ends the turn.
      turns.handleMessage(message)
    }
  }

  function writePrompt(promptId: string, message: object): void {
    connection.send(message)
    turns.addPrompt(promptId)
  }

  async function sendPrompt(prompt: Prompt): Promise<void> {
    // Without an `await`, the write precedes the remaining callbacks of the commit that saved the message.
    const message = buildUserMessage(prompt, prompt.images?.length ? await loadImageBlocks(prompt) : [])
    if (connection.isClosed()) {
      throw createSessionError({ cause: 'other', message: 'Claude Code has exited.', isPromptUnread: true })
    }
    writePrompt(prompt.id, message)
  }

  const response = await connection.sendRequest<InitializeResponse>('initialize', {
    appendSystemPrompt: options.instructions,
  })
  // The process starts in the owner's own mode, so that a later change to `own` can restore it.
  await access.initialize(response.current_permission_mode ?? 'default', options)
  emit({ type: 'capabilities', capabilities: convertCapabilities(response) })

  return {
    id,
    events,
    sendPrompt,
    async runCommand(name, prompt) {
      await sendPrompt({ ...prompt, text: `/${name} ${prompt.text}`.trimEnd() })
      if (name === 'model') requestedModel = prompt.text.trim()
    },

    async steer(prompt) {
      // After a refusal the prompt goes to `sendPrompt`, which reports an unreadable image.
      const imageBlocks = await loadImageBlocks(prompt).catch(() => undefined)
      if (!imageBlocks || !turns.canSteer() || connection.isClosed()) return false
      writePrompt(prompt.id, buildUserMessage(prompt, imageBlocks))
      return true
    },

    respond(requestId, response) {
      const request = openRequests.get(requestId)
      if (!request) return
      openRequests.delete(requestId)
      if (response.decision === 'deny') timeline.setCancelStatus(request.tool_use_id, 'denied')
      connection.sendResponse(requestId, buildPermissionResult(request, response))
    },

    async setAccess(level) {
      await access.setAccess(level)
      return 'now'
    },

    async interrupt() {
      turns.handleInterrupt()
      timeline.handleInterrupt()
      await connection.sendRequest('interrupt', { cancel_queued: true })
    },

    async close() {
      // A rejection means that the process has exited. It saves the conversation between its response and its exit.
      await connection.sendRequest('end_session').then(
        () => connection.closed,
        () => {},
      )
    },
  }
}
