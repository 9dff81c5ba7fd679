// Keeps the open approvals of a session, and sends the owner's responses.
import type { AgentEvent, ApprovalRequest, ApprovalResponse } from '../../../contracts/index.ts'
import type { RequestId, RpcClient } from '../rpc-client.ts'
import type { Messenger } from './messenger.ts'
import type { ThreadItem } from './protocol.ts'
import { convertServerRequest } from './server-requests.ts'
import type { TimelineTracker } from './timeline-tracker.ts'

type AgentMessage = ThreadItem & { type: 'agentMessage' }

interface OpenApproval {
  threadId: string
  /** The text of a question that does not block the turn. */
  questionText?: string
  sendResponse(response: ApprovalResponse): Promise<unknown>
}

export interface ApprovalTracker {
  /** Returns `false` if the owner cannot answer the request. */
  openRequest(id: RequestId, method: string, params: object): boolean
  /** Opens the questions of `request_user_input_async`, whose answer Codex expects as a user message. */
  openQuestions(threadId: string, message: AgentMessage): void
  hasOpenQuestions(): boolean
  respond(requestId: string, response: ApprovalResponse): void
  withdrawRequest(id: RequestId): void
  /** Returns the text of each unanswered non-blocking question. */
  withdrawThreadApprovals(threadId: string): string[]
}

function formatNote({ title, command }: ApprovalRequest, { decision, message }: ApprovalResponse): string {
  const subject = command ? `the command \`${command}\`` : `your request "${title}"`
  return `I ${decision === 'deny' ? 'denied' : 'allowed'} ${subject}. ${message}`
}

export function createApprovalTracker(
  client: RpcClient,
  timeline: TimelineTracker,
  messenger: Messenger,
  chatGrants: string[],
  emit: (event: AgentEvent) => void,
): ApprovalTracker {
  const approvals = new Map<string, OpenApproval>()
  // Codex counts request ids from 0 in each process.
  const getRequestId = (id: RequestId): string => timeline.getItemId(`request:${id}`)

  function withdrawApproval(requestId: string): void {
    if (approvals.delete(requestId)) emit({ type: 'approval_withdrawn', requestId })
  }

  function openRequest(id: RequestId, method: string, params: object): boolean {
    const { threadId, itemId } = params as { threadId: string; itemId?: string }
    const fileChange = itemId ? timeline.getFileChange(itemId) : undefined
    const approval = convertServerRequest(method, params, fileChange?.diff, fileChange?.paths)
    if (!approval) return false
    const { request, grantKeys = [] } = approval
    const grants = request.decisions.includes('allow_for_chat') ? grantKeys.map((key) => JSON.stringify(key)) : []
    // Codex keeps a grant only in the process that received it.
    if (grants.length > 0 && grants.every((grant) => chatGrants.includes(grant))) {
      client.sendResult(id, approval.buildResult({ decision: 'allow_for_chat' }))
      return true
    }
    const requestId = getRequestId(id)
    approvals.set(requestId, {
      threadId,
      async sendResponse(response) {
        // A result has no field for a note. Sent first, the note is part of the next model request.
        if (response.message) await messenger.sendNote(threadId, formatNote(request, response))
        const decision = request.decisions.includes(response.decision) ? response.decision : 'deny'
        client.sendResult(id, approval.buildResult({ ...response, decision }))
      },
    })
    const hasTimelineItem = itemId && (request.command ?? request.diff)
    emit({
      type: 'approval',
      requestId,
      ...(hasTimelineItem && { itemId: timeline.getItemId(itemId) }),
      request,
      grants,
    })
    return true
  }

  function openQuestions(threadId: string, message: AgentMessage): void {
    const questions = message.questions!.map(({ title, options }, index) => ({
      id: String(index),
      text: title,
      options: options?.map((label) => ({ label })) ?? [],
    }))
    const requestId = getRequestId(message.id)
    approvals.set(requestId, {
      threadId,
      questionText: message.text,
      sendResponse({ decision, answers, message: note = '' }) {
        const paragraphs = questions.map(({ id, text }) => {
          const answer = decision !== 'deny' && answers?.[id]?.join(', ')
          return `> ${text}\n${answer || 'I decline to answer.'}`
        })
        const text = [...paragraphs, note].join('\n\n').trim()
        return decision === 'deny' ? messenger.sendNote(threadId, text) : messenger.sendAnswer(text)
      },
    })
    emit({
      type: 'approval',
      requestId,
      request: { title: 'Answer a question', questions, decisions: ['allow', 'deny'] },
    })
  }

  return {
    openRequest,
    openQuestions,
    hasOpenQuestions: () => approvals.values().some(({ questionText }) => questionText !== undefined),
    respond(requestId, response) {
      const approval = approvals.get(requestId)
      approvals.delete(requestId)
      void approval?.sendResponse(response)
    },
    withdrawRequest: (id) => withdrawApproval(getRequestId(id)),
    withdrawThreadApprovals(threadId) {
      const entries = [...approvals].filter(([, approval]) => approval.threadId === threadId)
      for (const [requestId] of entries) withdrawApproval(requestId)
      return entries.map(([, { questionText }]) => questionText).filter((text) => text !== undefined)
    },
  }
}
