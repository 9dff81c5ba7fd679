// Handles the events of a live session until its process exits.
import {
  DriverChanged,
  type AgentEvent,
  type SessionCapabilities,
  type TimelineUpdate,
} from '../../../contracts/index.ts'
import { removeToken } from '../output.ts'
import { truncateText } from '../../../lib/plain-text.ts'
import { relayApproval } from './approvals.ts'
import { waitAtMost } from './launch.ts'
import { interruptTurn, restartTimer, withdrawApprovals } from './lifetime.ts'
import type { LiveSession, Needs, SessionDependencies } from './state.ts'
import { resolvePrompt, trackWrite } from './steers.ts'
import {
  beginTurn,
  finishTurn,
  getProcessColumns,
  hasPostedReply,
  markPresent,
  postIntermediateReply,
} from './turns.ts'

/** The time for a process to exit after its events have ended, and for its events to end after it has exited. */
const EXIT_TIMEOUT_MS = 1000
const MAX_REPORTED_COMMAND_LENGTH = 200

function saveChange(
  { ctx, db, store }: Needs<'ctx' | 'db' | 'store'>,
  live: LiveSession,
  write: () => void,
  { shouldRetry = false } = {},
): Promise<void> {
  const { chatId } = live
  return db[shouldRetry ? 'writeWithRetry' : 'write'](() => {
    if (store.get(chatId) && !live.isRetired) write()
  }).catch((err: unknown) => ctx.log.warn({ err, chatId }, "an agent's event was not saved"))
}

/** Handles a turn that no wake started, as after background work or for a late steer. */
function adoptTurn(dependencies: SessionDependencies, live: LiveSession): void {
  const { chat, queue, store } = dependencies
  const { chatId } = live
  const turn = beginTurn(dependencies, live)
  if (chat.summary(chatId).stopped) return void interruptTurn(live, 'stop')
  // The process is already being closed, so the next one resumes this turn.
  if (live.closing) turn.interruption = 'shutdown'
  markPresent(dependencies, chatId, turn)
  const saveResult = saveChange(dependencies, live, () => {
    store.update(chatId, getProcessColumns(live))
    if (chat.summary(chatId).stopped) return
    queue.assignWork(chatId)
    queue.setRequestOpen(chatId, true)
  })
  trackWrite(dependencies, live, turn, saveResult)
}

function recordItem(
  dependencies: Needs<'ctx' | 'db' | 'store' | 'presence' | 'timeline'>,
  live: LiveSession,
  item: TimelineUpdate,
): void {
  const { chatId, turn } = live
  const { id, kind, status, output } = item
  dependencies.timeline?.saveItem(chatId, output ? { ...item, output: removeToken(output, live.secrets) } : item)
  if (turn?.phase !== 'running') return
  if (kind && kind !== 'text' && kind !== 'plan' && !turn.actions.has(id)) {
    turn.actions.set(id, false)
    void saveChange(dependencies, live, () => dependencies.presence.recordNativeToolCall(chatId))
  }
  if (status === 'denied') turn.actions.set(id, true)
}

function recordCapabilities(
  { ctx, chat, catalog, commandsByChatId }: Needs<'ctx' | 'chat' | 'catalog' | 'commandsByChatId'>,
  live: LiveSession,
  capabilities: SessionCapabilities,
): void {
  if (capabilities.commands) {
    commandsByChatId.set(live.chatId, capabilities.commands)
    live.commandsReported.resolve()
  }
  if (catalog.saveCapabilities(live.agent.offer.name, capabilities)) ctx.call(DriverChanged)
  chat.refresh(live.chatId)
}

/** A failure is posted as a warning, which raises an alert. */
function reportBackgroundCommand(
  dependencies: Needs<'ctx' | 'db' | 'store' | 'chat'>,
  live: LiveSession,
  { command, status, exitCode }: Extract<AgentEvent, { type: 'background_command_end' }>,
): void {
  const { chat } = dependencies
  // A command that ends because of a Stop or a shutdown has not failed.
  if (live.closing || chat.summary(live.chatId).stopped) return
  const fullCommand = removeToken(command, live.secrets).replaceAll(/\s+/g, ' ')
  const title = truncateText(fullCommand, MAX_REPORTED_COMMAND_LENGTH)
  const exitCodeText = exitCode === undefined ? '' : ` with exit code ${exitCode}`
  // An agent's entry is rendered as Markdown, so its command is an indented code block.
  const entry =
    status === 'failed'
      ? { role: 'warning' as const, text: `A background command failed${exitCodeText}: ${title}` }
      : { role: 'agent' as const, text: `A background command has finished:\n\n    ${title}` }
  void saveChange(dependencies, live, () => chat.postEntry(live.chatId, entry), { shouldRetry: true })
}

/** The child of a killed launcher may abort its command and complete the turn, so the exit decides that turn's outcome. */
function handleTurnEnd(
  dependencies: SessionDependencies,
  live: LiveSession,
  event: Extract<AgentEvent, { type: 'turn_end' }>,
): void {
  if (event.status !== 'completed' || !live.process.hasFailed()) return void finishTurn(dependencies, live, event)
  const { reply: text, replyItemId: itemId } = event
  if (text && !hasPostedReply(live.turn, itemId))
    postIntermediateReply(dependencies, live, { type: 'reply', text, itemId })
}

function handleEvent(dependencies: SessionDependencies, live: LiveSession, event: AgentEvent): void {
  const { timeline, usage, pairing } = dependencies
  const { chatId, turn } = live
  switch (event.type) {
    case 'delta':
      return timeline?.appendOutput(chatId, event.itemId, removeToken(event.text, live.secrets))
    case 'item':
      return recordItem(dependencies, live, event.item)
    case 'receipt':
      return resolvePrompt(dependencies, live, event.promptId, true)
    case 'discarded':
      resolvePrompt(dependencies, live, event.promptId, false)
      if (turn) turn.isClosedToSteers = true
      if (live.unconfirmedPrompts.size === 0) turn?.stopWaitingForSteers?.()
      return
    case 'turn_start':
      if (turn?.phase !== 'running') adoptTurn(dependencies, live)
      return
    case 'reply':
      return postIntermediateReply(dependencies, live, event)
    case 'turn_end':
      return handleTurnEnd(dependencies, live, event)
    case 'approval':
      return void relayApproval(dependencies, live, event)
    case 'approval_withdrawn':
      live.openApprovals.get(event.requestId)?.abort()
      live.openApprovals.delete(event.requestId)
      return restartTimer(dependencies, live)
    case 'usage':
      return usage?.recordUsage(chatId, live.agent.offer.name, event.usage)
    case 'limits':
      return usage?.recordLimits(live.agent.offer.name, event.limits)
    case 'capabilities':
      return recordCapabilities(dependencies, live, event.capabilities)
    case 'access':
      if (event.access === live.access) return
      live.access = event.access
      return void saveChange(dependencies, live, () => pairing?.setAccess(chatId, event.access), { shouldRetry: true })
    case 'model':
      live.model = event.model
      return void saveChange(dependencies, live, () => pairing?.setModel(chatId, event.model), { shouldRetry: true })
    case 'background_command_end':
      return reportBackgroundCommand(dependencies, live, event)
    case 'background':
      live.hasBackgroundWork = event.isActive
      dependencies.chat.refresh(chatId)
      return restartTimer(dependencies, live)
  }
}

async function consumeEvents(dependencies: SessionDependencies, live: LiveSession): Promise<void> {
  const { ctx, clock } = dependencies
  const { chatId } = live
  try {
    for await (const event of live.session.events) {
      if (live.isRetired || ctx.signal.aborted) continue
      live.lastEventAt = clock.now()
      if (live.turn && !live.cancelTimer) restartTimer(dependencies, live)
      try {
        handleEvent(dependencies, live, event)
      } catch (err) {
        ctx.log.error({ err, chatId, type: event.type }, "an agent's event was not handled")
      }
    }
  } catch (err) {
    ctx.log.error({ err, chatId }, "an agent's event stream failed")
  }
}

/** Resolves once the process has exited, and the write of its last turn is queued. Never rejects. */
export async function superviseSession(dependencies: SessionDependencies, live: LiveSession): Promise<void> {
  const { ctx, sessions, tokens, timeline, backgroundProcesses } = dependencies
  const { chatId, process: agentProcess } = live
  const eventsEnded = consumeEvents(dependencies, live)
  await Promise.race([eventsEnded, agentProcess.exited])
  const wasClosed = !!live.closing
  live.closing ??= Promise.resolve()
  live.cancelTimer?.()
  withdrawApprovals(live)
  await waitAtMost(Promise.all([eventsEnded, agentProcess.exited]), EXIT_TIMEOUT_MS)
  // The commands of a process that has crashed must not continue unobserved.
  await (wasClosed ? live.closing : agentProcess.terminate())
  const exitError = await agentProcess.exited
  withdrawApprovals(live)
  tokens.delete(live.secrets.token)
  dependencies.unusedTokens.delete(live.secrets.token)
  await backgroundProcesses
    .recordGroup(chatId, agentProcess.pid)
    .catch((err: unknown) => ctx.log.warn({ err, chatId }, "an agent's background processes were not listed"))
  if (ctx.signal.aborted) return
  if (live.hasBackgroundWork && !live.isRetired) {
    live.hasBackgroundWork = false
    timeline?.closeItems(chatId, 'interrupted')
    dependencies.chat.refresh(chatId)
  }
  await finishTurn(dependencies, live, { status: 'exited', exitError })
  if (!live.turn && sessions.get(chatId) === live) sessions.delete(chatId)
}
