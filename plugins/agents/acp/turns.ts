// Runs turns. One turn is one `session/prompt`, and one more for each batch of notes on the owner's decisions.
import { RequestError } from '@agentclientprotocol/sdk'
import type { ClientConnection, ContentBlock, PromptResponse } from '@agentclientprotocol/sdk'
import type { AgentEvent, SessionFailure } from '../../contracts/index.ts'
import { createSessionError } from '../../lib/session-error.ts'
import { describeFailure, ERROR_CODES, findStopFailure } from './failures.ts'
import type { ItemTracker } from './items.ts'
import type { PermissionBroker } from './permissions.ts'
import { parseTokenUsage } from './usage.ts'

interface Turn {
  promptId: string
  hasReceipt: boolean
  isInterrupted: boolean
}

interface TurnDependencies {
  connection: ClientConnection
  sessionId: string
  items: Pick<ItemTracker, 'closeItems'>
  permissions: Pick<PermissionBroker, 'withdrawRequests'>
  emit: (event: AgentEvent) => void
}

export type TurnRunner = ReturnType<typeof createTurnRunner>

export function createTurnRunner({ connection, sessionId, items, permissions, emit }: TurnDependencies) {
  const peer = connection.agent
  let turn: Turn | undefined
  /** The notes that the model has not received. Those that a turn leaves go with the next message. */
  const notes: string[] = []
  const takeNotes = (): string => notes.splice(0).join('\n\n')

  function cancelPrompt(): void {
    // A closed connection ends the event stream, which reports it.
    peer.notify('session/cancel', { sessionId }).catch(() => {})
    permissions.withdrawRequests()
  }

  function confirmReceipt(current: Turn): void {
    if (!current.hasReceipt) emit({ type: 'receipt', promptId: current.promptId })
    current.hasReceipt = true
  }

  /** ACP has no receipt, so the turn's first output is one. Returns false if no turn is running. */
  function recordOutput(): boolean {
    if (!turn) return false
    // An agent ignores a cancellation that arrives while it still prepares the prompt.
    if (turn.isInterrupted && !turn.hasReceipt) cancelPrompt()
    confirmReceipt(turn)
    return true
  }

  async function requestResponse(current: Turn, prompt: ContentBlock[]): Promise<PromptResponse> {
    const response = await peer.request('session/prompt', { sessionId, prompt })
    confirmReceipt(current)
    const usage = parseTokenUsage(response)
    if (usage) emit({ type: 'usage', usage })
    if (current.isInterrupted || notes.length === 0) return response
    permissions.withdrawRequests()
    items.closeItems(response.stopReason === 'cancelled' ? 'interrupted' : 'completed')
    return requestResponse(current, [{ type: 'text', text: takeNotes() }])
  }

  async function runTurn(current: Turn, prompt: ContentBlock[]): Promise<void> {
    let failure: SessionFailure | undefined
    try {
      const { stopReason } = await requestResponse(current, prompt)
      failure = findStopFailure(stopReason)
      if (stopReason === 'cancelled') current.isInterrupted = true
    } catch (error) {
      if (connection.signal.aborted) return
      failure = describeFailure(error)
      if (failure.cause === 'sign_in' && !current.hasReceipt) failure.isPromptUnread = true
    }
    turn = undefined
    permissions.withdrawRequests()
    const reply = items.closeItems(current.isInterrupted || failure ? 'interrupted' : 'completed')
    if (current.isInterrupted) emit({ type: 'turn_end', status: 'interrupted' })
    else if (failure) emit({ type: 'turn_end', status: 'failed', failure })
    else emit({ type: 'turn_end', status: 'completed', ...reply })
  }

  async function startTurn(promptId: string, content: Promise<ContentBlock[]>): Promise<void> {
    if (turn || connection.signal.aborted) {
      const message = turn ? 'A turn is already running.' : 'The agent has exited.'
      throw createSessionError({ cause: 'other', message, isPromptUnread: true })
    }
    const currentTurn: Turn = { promptId, hasReceipt: false, isInterrupted: false }
    turn = currentTurn
    emit({ type: 'turn_start' })
    void runTurn(currentTurn, await content)
    if (currentTurn.isInterrupted) cancelPrompt()
  }

  /** Resolves with false if the agent certainly did not take `prompt`. */
  async function steerTurn(prompt: ContentBlock[]): Promise<boolean> {
    if (!turn || turn.isInterrupted) return false
    const params = { sessionId, prompt, _meta: { steering: { idleBehavior: 'promptRequired' } } }
    try {
      const { outcome } = await peer.request<{ outcome: string }>('_session/steering', params)
      if (outcome === 'injected' || outcome === 'promptRequired') return outcome === 'injected'
      throw new Error(`_session/steering had the outcome "${outcome}".`)
    } catch (error) {
      if (error instanceof RequestError && error.code === ERROR_CODES.methodNotFound) return false
      throw error
    }
  }

  /** Sends `note` in a further prompt of the running turn. If `isUrgent`, cancels the current prompt first. */
  function queueNote(note: string, isUrgent: boolean): void {
    notes.push(note)
    if (turn && isUrgent) cancelPrompt()
  }

  function interruptTurn(): void {
    if (!turn) return permissions.withdrawRequests()
    turn.isInterrupted = true
    cancelPrompt()
  }

  return {
    startTurn,
    steerTurn,
    queueNote,
    takeNotes,
    interruptTurn,
    recordOutput,
    isInterrupted: () => !!turn?.isInterrupted,
  }
}
