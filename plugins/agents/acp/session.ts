// Implements `AgentSession` over one ACP connection.
import { Readable } from 'node:stream'
import { client, type AvailableCommand, type SessionUpdate, type UsageUpdate } from '@agentclientprotocol/sdk'
import type { Kernel } from '../../../kernel/index.ts'
import type { AcpAgent, AgentEvent, AgentSession, ApprovalResponse } from '../../contracts/index.ts'
import type { Prompt, SessionOptions, SlashCommand } from '../../contracts/index.ts'
import { CONFIGURED_ACCESS } from './access-levels.ts'
import type { ConfiguredAgent } from './agents.ts'
import { connectToAgent } from './connection.ts'
import { openConversation, type Conversation } from './conversation.ts'
import type { CostStore } from './cost-store.ts'
import { throwSessionError } from './failures.ts'
import { createItemTracker } from './items.ts'
import { CANCELLED, createPermissionBroker } from './permissions.ts'
import { buildContent, escapeCommandPrefix, formatDecisionNote, formatInstructions } from './prompts.ts'
import { applySetting, findSetting, listCapabilities } from './settings.ts'
import { createTurnRunner, type TurnRunner } from './turns.ts'
import { createUsageConverter } from './usage.ts'

function listCommands({ commands = [] }: AcpAgent, reportedCommands: AvailableCommand[]): SlashCommand[] {
  // A name with a space is a subcommand, which the owner types as an argument of its parent.
  const agentCommands = reportedCommands
    .filter(({ name }) => !name.includes(' '))
    .map(({ name, description, input }) => ({ name, description, argumentHint: input?.hint }))
  return [...agentCommands, ...commands.filter(({ name }) => !agentCommands.some((command) => command.name === name))]
}

export async function openSession(
  agent: ConfiguredAgent,
  options: SessionOptions,
  kernel: Kernel,
  costs: CostStore,
): Promise<AgentSession> {
  const events = new Readable({ objectMode: true, read() {} })
  let hasEnded = false
  function emit(event: AgentEvent): void {
    if (!hasEnded) events.push(event)
  }
  const items = createItemTracker(agent, options, emit)
  const permissions = createPermissionBroker(agent, options, emit)
  const convertUsage = createUsageConverter(options.resumeId ? costs.getCost(agent.name, options.resumeId) : 0)
  /** Unset until the settings are applied. The updates before that are a replay, or report superseded settings. */
  let activeSession: { conversation: Conversation; turns: TurnRunner } | undefined
  let currentMode: string | undefined

  function reportMode(mode: string | undefined): void {
    if (!activeSession || !mode || mode === currentMode) return
    currentMode = mode
    emit({ type: 'access', access: mode })
  }

  function reportUsage({ sessionId }: Conversation, update: UsageUpdate): void {
    const usage = convertUsage(update)
    if (usage.costUsd !== undefined) costs.saveCost(agent.name, sessionId, update.cost!.amount)
    emit({ type: 'usage', usage })
  }

  function handleUpdate(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case 'available_commands_update':
        return emit({ type: 'capabilities', capabilities: { commands: listCommands(agent, update.availableCommands) } })
      case 'current_mode_update':
        return reportMode(update.currentModeId)
      case 'config_option_update':
        if (activeSession) activeSession.conversation.settings.configOptions = update.configOptions
        return reportMode(findSetting(update, 'mode')?.currentId)
      case 'usage_update':
        if (activeSession) reportUsage(activeSession.conversation, update)
        return
      case 'agent_message_chunk': {
        const mode = update.content.type === 'text' && agent.modeChangePattern?.exec(update.content.text)?.[1]
        if (mode) return reportMode(mode)
      }
    }
    if (!activeSession?.turns.recordOutput()) return
    if (update.sessionUpdate === 'agent_message_chunk') items.appendText(update)
    else if (update.sessionUpdate === 'plan') items.updatePlan(update.entries)
    else if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') {
      const item = items.updateToolCall(update, { isInterrupted: activeSession.turns.isInterrupted() })
      if (item.status !== 'running') permissions.withdrawRequests(item)
    }
  }

  const app = client()
    .onNotification('session/update', ({ params }) => {
      if (!activeSession || params.sessionId === activeSession.conversation.sessionId) handleUpdate(params.update)
    })
    .onRequest('session/request_permission', ({ params, signal }) => {
      activeSession?.turns.recordOutput()
      if (!activeSession || activeSession.turns.isInterrupted()) return CANCELLED
      const item = items.updateToolCall(params.toolCall, { isPermissionRequest: true })
      return permissions.requestDecision(params, item, signal)
    })

  const agentConnection = await connectToAgent(agent, options, app).catch(throwSessionError)
  const { connection, initialization } = agentConnection
  const peer = connection.agent
  void connection.closed.then(() => {
    hasEnded = true
    events.push(null)
  })

  const conversation = await openConversation(agent, agentConnection, options, kernel).catch(throwSessionError)
  const { sessionId } = conversation
  const initialMode = findSetting(conversation.settings, 'mode')?.currentId
  const mode = options.access === CONFIGURED_ACCESS ? undefined : options.access
  // In this order, since the efforts depend on the model.
  for (const [name, value] of [
    ['model', options.model],
    ['effort', options.effort],
    ['mode', mode],
  ] as const)
    if (value) await applySetting(peer, conversation, name, value).catch(throwSessionError)

  const turns = createTurnRunner({ connection, sessionId, items, permissions, emit })
  activeSession = { conversation, turns }
  emit({ type: 'capabilities', capabilities: listCapabilities(agent, conversation.settings) })
  currentMode = mode
  reportMode(mode ?? initialMode)

  const { promptCapabilities, sessionCapabilities } = initialization.agentCapabilities ?? {}
  const supportsSteering = Object(initialization._meta?.steering).supported === true
  const buildPrompt = (text: string, images?: Prompt['images']) => buildContent(text, images, promptCapabilities?.image)

  /** A permission response has no field for a note. Without steering, only a new prompt can carry it. */
  async function sendNote(action: string, response: ApprovalResponse): Promise<void> {
    const note = formatDecisionNote(action, response)
    // After a failed steer, delivery is uncertain, so the note is not sent again.
    const isSteered = supportsSteering && (await turns.steerTurn([{ type: 'text', text: note }]).catch(() => true))
    if (!isSteered) turns.queueNote(note, response.decision === 'deny')
  }

  async function steer({ id, text, images }: Prompt): Promise<boolean> {
    const isInjected = await turns.steerTurn(await buildPrompt(escapeCommandPrefix(text), images))
    if (isInjected) emit({ type: 'receipt', promptId: id })
    return isInjected
  }

  return {
    id: sessionId,
    events,
    ...(supportsSteering && { steer }),

    async sendPrompt({ id, text, images }) {
      const { pendingInstructions } = conversation
      const paragraphs = [pendingInstructions && formatInstructions(pendingInstructions), turns.takeNotes(), text]
      const message = escapeCommandPrefix(paragraphs.filter(Boolean).join('\n\n'))
      await turns.startTurn(id, buildPrompt(message, images))
      conversation.pendingInstructions = undefined
    },

    runCommand: (name, { id, text, images }) => turns.startTurn(id, buildPrompt(`/${name} ${text}`.trim(), images)),

    respond(requestId, response) {
      const item = permissions.answerRequest(requestId, response.decision)
      if (!item) return
      if (response.decision === 'deny') items.closeToolItem(item, 'denied')
      if (response.message) void sendNote(item.title ?? '', response)
    },

    async setAccess(access) {
      const nextMode = access === CONFIGURED_ACCESS ? initialMode : access
      if (nextMode) await applySetting(peer, conversation, 'mode', nextMode).catch(throwSessionError)
      currentMode = access
      reportMode(nextMode)
      return agent.readsModePerTurn ? 'next_turn' : 'now'
    },

    interrupt: async () => turns.interruptTurn(),

    async close() {
      // An agent that fails to close is ended by the session manager like any other.
      if (sessionCapabilities?.close) await peer.request('session/close', { sessionId }).catch(() => {})
    },
  }
}
