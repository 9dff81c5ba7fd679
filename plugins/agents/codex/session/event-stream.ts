// Turns the messages of Codex into the events of one session.
import { Readable } from 'node:stream'
import type { AgentEvent, PlanLimit } from '../../../contracts/index.ts'
import { asString } from '../../../lib/text.ts'
import type { RpcClient } from '../rpc-client.ts'
import { createApprovalTracker, type ApprovalTracker } from './approval-tracker.ts'
import { classifyTurnError, getTurnStatus } from './failures.ts'
import { createMessenger } from './messenger.ts'
import type { Notification, ThreadItem, TokenUsage, Turn } from './protocol.ts'
import { createTimelineTracker, type TimelineTracker } from './timeline-tracker.ts'
import { convertRateLimits, findResetTime, getContextFill, getTokenIncrement } from './usage.ts'

/** The item types that may follow a final answer in its turn. */
const NON_TOOL_ITEM_TYPES = new Set(['userMessage', 'agentMessage', 'reasoning', 'contextCompaction', 'hookPrompt'])
/** The same for the model's own items, which Codex reports before it starts their tool calls. */
const NON_TOOL_RAW_ITEM_TYPES = new Set(['message', 'reasoning'])

/** A turn of the main thread, from its request to its end. */
export interface TurnState {
  /** Resolves with `undefined` if the turn does not start. */
  started: PromiseWithResolvers<string | undefined>
  hasStarted: boolean
  /** The prompt of a command, which Codex does not echo. */
  commandPromptId?: string
  receivedPromptIds: Set<string>
  acceptedSteerIds: string[]
  /** `isFinal` is false for commentary, and for a message that a tool call follows. */
  lastMessage?: { id: string; text: string; isFinal: boolean; hasPhase: boolean; isReported?: boolean }
}

export interface EventStream {
  events: AsyncIterable<AgentEvent>
  emit(event: AgentEvent): void
  timeline: TimelineTracker
  approvals: ApprovalTracker
  /** The running turns by thread id, those of subagents included. */
  turnIds: ReadonlyMap<string, string>
  getTurn(): TurnState | undefined
  /** Returns the current turn, which it creates if there is none. */
  ensureTurn(): TurnState
  /** Removes the current turn unless it has started. */
  cancelTurn(): void
}

export function createEventStream(
  client: RpcClient,
  mainThreadId: string,
  directory: string,
  grants: string[] = [],
): EventStream {
  const events = new Readable({ objectMode: true, read() {} })
  const turnIds = new Map<string, string>()
  const tokenUsages = new Map<string, TokenUsage>()
  const timeline = createTimelineTracker(mainThreadId, directory, emit)
  const approvals = createApprovalTracker(
    client,
    timeline,
    createMessenger(client, mainThreadId, turnIds),
    grants,
    emit,
  )
  let turn: TurnState | undefined
  let limits: PlanLimit[] = []
  let hadBackgroundWork = false
  let isClosed = false

  function emit(event: AgentEvent): void {
    if (!isClosed) events.push(event)
  }

  function ensureTurn(): TurnState {
    turn ??= { started: Promise.withResolvers(), hasStarted: false, receivedPromptIds: new Set(), acceptedSteerIds: [] }
    return turn
  }

  function startTurn(turnId?: string): TurnState {
    const state = ensureTurn()
    state.started.resolve(turnId)
    if (state.hasStarted) return state
    state.hasStarted = true
    emit({ type: 'turn_start' })
    if (state.commandPromptId) emit({ type: 'receipt', promptId: state.commandPromptId })
    return state
  }

  function endTurn(endedTurn: Partial<Turn>, openQuestions: string[]): void {
    const status = getTurnStatus(endedTurn)
    // A turn that fails early has no `turn/started`.
    const { acceptedSteerIds, receivedPromptIds, lastMessage } = startTurn()
    turn = undefined
    for (const promptId of acceptedSteerIds) {
      if (!receivedPromptIds.has(promptId)) emit({ type: 'discarded', promptId })
    }
    reportBackgroundWork()
    if (status === 'interrupted') return emit({ type: 'turn_end', status })
    if (status === 'failed') {
      return emit({ type: 'turn_end', status, failure: classifyTurnError(endedTurn.error, findResetTime(limits)) })
    }
    // The reply repeats an unanswered question, so that the owner can answer it in the chat.
    const message = lastMessage?.isReported && openQuestions.length > 0 ? undefined : lastMessage
    const reply = [message?.text, ...openQuestions].filter(Boolean).join('\n\n') || undefined
    emit({ type: 'turn_end', status: 'completed', reply, replyItemId: message && timeline.getItemId(message.id) })
  }

  function reportBackgroundWork(): void {
    const isActive = turnIds.size > 0 || timeline.hasRunningCommands()
    if (isActive !== hadBackgroundWork) emit({ type: 'background', isActive })
    hadBackgroundWork = isActive
  }

  function emitFinalAnswer(): void {
    const message = turn?.lastMessage
    if (!message?.isFinal || message.isReported) return
    message.isReported = true
    emit({ type: 'reply', text: message.text, itemId: timeline.getItemId(message.id) })
  }

  /** Precedes `turn/completed`, which also waits for hooks and Codex's own saves. */
  function handleResponseEnd(): void {
    if (!approvals.hasOpenQuestions()) emitFinalAnswer()
  }

  function handleToolCall(): void {
    if (turn?.lastMessage) turn.lastMessage.isFinal = false
  }

  function handleCompletedItem(item: ThreadItem): void {
    // Codex continues the same turn if a steer is pending at its final answer, so `turn_end` has only the last answer.
    if (item.type === 'userMessage' && turn?.lastMessage?.isFinal) {
      emitFinalAnswer()
      turn.lastMessage = undefined
    }
    if (item.type === 'userMessage' && item.clientId) {
      turn?.receivedPromptIds.add(item.clientId)
      emit({ type: 'receipt', promptId: item.clientId })
    } else if (item.type === 'agentMessage') {
      if (item.questions?.length) approvals.openQuestions(mainThreadId, item)
      else if (turn && asString(item.text) && asString(item.id))
        turn.lastMessage = {
          id: item.id,
          text: item.text,
          isFinal: item.phase !== 'commentary',
          hasPhase: !!item.phase,
        }
    }
  }

  function handleTokenUsage(threadId: string, tokenUsage: TokenUsage): void {
    const increment = getTokenIncrement(tokenUsage, tokenUsages.get(threadId), turnIds.has(threadId))
    tokenUsages.set(threadId, tokenUsage)
    // A resumed thread has no raw events, but its total grows after a model response and its tool calls. After a
    // disconnected stream it is unchanged, and Codex requests the response again. Some tool calls have no event, so
    // only a phase distinguishes an answer from their preamble.
    if (threadId === mainThreadId && increment.outputTokens && turn?.lastMessage?.hasPhase) handleResponseEnd()
    emit({
      type: 'usage',
      usage: { ...increment, ...(threadId === mainThreadId && { context: getContextFill(tokenUsage) }) },
    })
  }

  function handleNotification({ method, params }: Notification): void {
    const { threadId } = params
    const isMainThread = threadId === mainThreadId
    switch (method) {
      case 'turn/started':
        turnIds.set(threadId, params.turn.id)
        if (isMainThread) startTurn(params.turn.id)
        return
      case 'turn/completed': {
        turnIds.delete(threadId)
        const openQuestions = approvals.withdrawThreadApprovals(threadId)
        if (isMainThread) endTurn(params.turn ?? {}, openQuestions)
        return
      }
      case 'item/started':
        if (isMainThread && !NON_TOOL_ITEM_TYPES.has(params.item.type)) handleToolCall()
        return
      // These tool calls have no item of their own.
      case 'turn/plan/updated':
      case 'item/commandExecution/terminalInteraction':
        if (isMainThread) handleToolCall()
        return
      case 'rawResponseItem/completed':
        if (isMainThread && !NON_TOOL_RAW_ITEM_TYPES.has(params.item.type)) handleToolCall()
        return
      case 'rawResponse/completed':
        if (isMainThread) handleResponseEnd()
        return
      case 'item/completed':
        if (isMainThread) handleCompletedItem(params.item)
        return
      case 'serverRequest/resolved':
        return approvals.withdrawRequest(params.requestId)
      case 'thread/tokenUsage/updated':
        return handleTokenUsage(threadId, params.tokenUsage)
      case 'account/rateLimits/updated': {
        const updatedLimits = convertRateLimits(params.rateLimits)
        if (updatedLimits.length === 0) return
        limits = [
          ...limits.filter(({ window }) => !updatedLimits.some((limit) => limit.window === window)),
          ...updatedLimits,
        ]
        return emit({ type: 'limits', limits: updatedLimits })
      }
    }
  }

  client.setListener(({ id, method, params = {} }) => {
    if (id !== undefined) return approvals.openRequest(id, method, params)
    const notification = { method, params } as Notification
    timeline.handleNotification(notification)
    handleNotification(notification)
    if (!turn) reportBackgroundWork()
    return true
  })
  void client.closed.then(() => {
    turn?.started.resolve(undefined)
    isClosed = true
    events.push(null)
  })

  return {
    events,
    emit,
    timeline,
    approvals,
    turnIds,
    getTurn: () => turn,
    ensureTurn,
    cancelTurn() {
      if (turn?.hasStarted) return
      turn?.started.resolve(undefined)
      turn = undefined
    },
  }
}
