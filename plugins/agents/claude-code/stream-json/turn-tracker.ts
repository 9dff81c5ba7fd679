// Emits the turns and receipts of one process. A steer that arrives after the last tool call starts another turn.
import type { AgentEvent } from '../../../contracts/index.ts'
import { asString } from '../../../lib/text.ts'
import { classifyTurnFailure, type FailureEvidence } from './failures.ts'
import type { Message, ResultMessage } from './protocol.ts'
import type { TimelineTracker } from './timeline-tracker.ts'

export interface TurnTracker {
  handleMessage(message: Message): void
  /** Records a prompt that has been written, and starts a turn if none is running. */
  addPrompt(promptId: string): void
  canSteer(): boolean
  handleInterrupt(): void
}

interface Turn extends FailureEvidence {
  /** False while the turn's prompt is still in Claude Code's queue. */
  hasStarted: boolean
  isInterrupted: boolean
  /** The output of a slash command that has no result text. */
  commandOutput?: string
  isCommandError?: boolean
}

export function createTurnTracker(timeline: TimelineTracker, emit: (event: AgentEvent) => void): TurnTracker {
  const unreadPromptIds = new Set<string>()
  let turn: Turn | undefined
  let resetsAt: number | undefined

  function ensureTurn(): Turn {
    if (turn) return turn
    emit({ type: 'turn_start' })
    turn = { hasStarted: false, isInterrupted: false, hasModelResponded: false }
    return turn
  }

  function endInterruptedTurn(): void {
    timeline.endTurn()
    turn = undefined
    emit({ type: 'turn_end', status: 'interrupted' })
  }

  function handleResult(result: ResultMessage, state: Turn): void {
    const isError = result.is_error || asString(result.subtype)?.startsWith('error')
    if (asString(result.terminal_reason)?.startsWith('aborted') || (state.isInterrupted && isError)) {
      return endInterruptedTurn()
    }
    turn = undefined
    if (isError) {
      timeline.endTurn()
      return emit({ type: 'turn_end', status: 'failed', failure: classifyTurnFailure(result, { ...state, resetsAt }) })
    }
    const reply = asString(result.result) || state.commandOutput
    const { isCommandError } = state
    emit({ type: 'turn_end', status: 'completed', reply, replyItemId: timeline.endTurn(reply), isCommandError })
  }

  /** The `result` message also waits for the Stop hooks, which may make the turn continue. */
  function emitReply(): void {
    const finalText = timeline.getFinalText()
    if (finalText) emit({ type: 'reply', text: finalText.text, itemId: finalText.id })
  }

  function acknowledgePrompt(promptId: string): void {
    if (!unreadPromptIds.delete(promptId)) return
    ensureTurn().hasStarted = true
    emit({ type: 'receipt', promptId })
  }

  function discardPrompt(promptId: string): void {
    if (!unreadPromptIds.delete(promptId)) return
    emit({ type: 'discarded', promptId })
    // No result follows if the turn had not started.
    if (turn && !turn.hasStarted && unreadPromptIds.size === 0) endInterruptedTurn()
  }

  return {
    handleMessage(message) {
      if (message.type === 'command_lifecycle') {
        if (message.state === 'started') acknowledgePrompt(message.command_uuid)
        else if (message.state !== 'queued') discardPrompt(message.command_uuid)
      } else if (message.type === 'user' && message.isReplay) {
        acknowledgePrompt(message.uuid ?? '')
        const { content } = message.message
        const match = typeof content === 'string' && /^<local-command-std(?:out|err)>(.*)<\//s.exec(content)
        if (turn && match) turn.commandOutput = match[1]?.trim()
      } else if (message.type === 'system' && message.subtype === 'init') {
        ensureTurn().hasStarted = true
      } else if (message.type === 'assistant' && turn && !message.parent_tool_use_id) {
        turn.apiError = message.error
        if (message.local_command_outcome?.kind === 'failed') turn.isCommandError = true
        turn.hasModelResponded ||= !message.error
      } else if (message.type === 'stream_event' && turn && !message.parent_tool_use_id) {
        if (message.event.type === 'message_delta' && message.event.delta.stop_reason === 'end_turn') emitReply()
      } else if (message.type === 'rate_limit_event') {
        const rateLimitInfo = message.rate_limit_info
        resetsAt =
          rateLimitInfo.status === 'rejected' && rateLimitInfo.resetsAt ? rateLimitInfo.resetsAt * 1000 : undefined
      } else if (message.type === 'result' && turn) {
        handleResult(message, turn)
      }
    },
    addPrompt(promptId) {
      unreadPromptIds.add(promptId)
      ensureTurn()
    },
    canSteer: () => turn !== undefined && !turn.isInterrupted,
    handleInterrupt() {
      if (turn) turn.isInterrupted = true
    },
  }
}
