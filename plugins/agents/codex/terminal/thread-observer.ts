// Follows one thread of the daemon as a second client, which gets the same items and approval requests as the terminal.
import type { AgentEvent, TerminalConnection, TerminalEvent, TerminalState } from '../../../contracts/index.ts'
import type { RequestId, RpcClient, ServerMessage } from '../rpc-client.ts'
import { createApprovalTracker } from '../session/approval-tracker.ts'
import { createMessenger } from '../session/messenger.ts'
import type { Notification } from '../session/protocol.ts'
import { createTimelineTracker } from '../session/timeline-tracker.ts'
import { createAttachmentTracker } from './attachment-tracker.ts'

export interface ThreadStatus {
  type: 'notLoaded' | 'idle' | 'systemError' | 'active'
  activeFlags?: string[]
}

export interface DaemonThread {
  id: string
  cwd: string
  status: ThreadStatus
  parentThreadId: string | null
}

export interface ThreadObserver extends Pick<TerminalConnection, 'start' | 'respond' | 'close'> {
  /** For a message of the thread or of one of its subagents. */
  handleMessage(message: ServerMessage): void
  /** For a subagent, or for the daemon's exit. */
  setStatus(threadId: string, status: ThreadStatus): void
}

function getTerminalState({ type, activeFlags = [] }: ThreadStatus): TerminalState {
  if (type === 'active') return activeFlags.length > 0 ? 'prompting' : 'running'
  return type === 'notLoaded' ? 'closed' : 'idle'
}

export function createThreadObserver(client: RpcClient, thread: DaemonThread): ThreadObserver {
  let listener: ((event: TerminalEvent) => void) | undefined
  let state = getTerminalState(thread.status)
  const turnIds = new Map<string, string>()
  const subscribedIds = new Set<string>()
  const emit = (event: AgentEvent): void => {
    const { type } = event
    if (type === 'item' || type === 'delta' || type === 'approval' || type === 'approval_withdrawn') listener?.(event)
  }
  // A step that spans a restart of the service keeps its item.
  const timeline = createTimelineTracker(thread.id, thread.cwd, emit, thread.id)
  const approvals = createApprovalTracker(client, timeline, createMessenger(client, thread.id, turnIds), [], emit)

  const attachment = createAttachmentTracker(client, thread.id, (event) => listener?.(event))

  /** The daemon repeats the running items and the open requests for a new subscriber. */
  async function subscribe(threadId: string): Promise<void> {
    if (subscribedIds.has(threadId)) return
    subscribedIds.add(threadId)
    try {
      const response = await client.sendRequest<{ thread: DaemonThread }>('thread/resume', {
        threadId,
        excludeTurns: true,
      })
      // The turn has ended since, and an earlier `thread/unsubscribe` may have overtaken this request.
      if (response.thread.status.type !== 'active' || !subscribedIds.has(threadId)) unsubscribe(threadId)
      else if (threadId === thread.id) attachment.startTurn()
    } catch {
      subscribedIds.delete(threadId)
    }
  }

  /** The daemon unloads a thread only if it has no subscriber, and that is how a closed terminal is detected. */
  function unsubscribe(threadId: string): void {
    subscribedIds.delete(threadId)
    turnIds.delete(threadId)
    approvals.withdrawThreadApprovals(threadId)
    client.sendRequest('thread/unsubscribe', { threadId }).catch(() => {})
  }

  function setStatus(threadId: string, status: ThreadStatus): void {
    if (threadId === thread.id) {
      state = getTerminalState(status)
      listener?.({ type: 'state', state })
      if (status.type !== 'active') attachment.endTurn()
    }
    if (!listener) return
    if (status.type === 'active') void subscribe(threadId)
    else unsubscribe(threadId)
  }

  function handleMessage({ id, method, params = {} }: ServerMessage): void {
    const { threadId, turnId, requestId } = params as { threadId: string; turnId?: string; requestId: RequestId }
    if (threadId === thread.id && !turnId) attachment.handleNotification(method)
    if (turnId) turnIds.set(threadId, turnId)
    if (id !== undefined) approvals.openRequest(id, method, params)
    else if (method === 'serverRequest/resolved') approvals.withdrawRequest(requestId)
    else timeline.handleNotification({ method, params } as Notification)
  }

  return {
    handleMessage,
    setStatus,
    start(eventListener) {
      listener = eventListener
      listener({ type: 'state', state })
      if (state === 'running' || state === 'prompting') void subscribe(thread.id)
    },
    respond(requestId, response) {
      if (response) approvals.respond(requestId, response)
    },
    close() {
      listener = undefined
      attachment.close()
      subscribedIds.forEach(unsubscribe)
    },
  }
}
