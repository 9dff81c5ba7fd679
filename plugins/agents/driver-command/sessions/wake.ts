// Commits a wake, and starts its turn in a live session.
import { setImmediate } from 'node:timers/promises'
import { getErrorMessage, isBackchannelError } from '../../../../kernel/index.ts'
import {
  AgentEnded,
  type Prompt,
  type SessionFailure,
  type TurnInput,
  type Wake,
  type WakeOutcome,
} from '../../../contracts/index.ts'
import { createNeedsOwnerOutcome } from '../conversation.ts'
import { formatError } from '../output.ts'
import type { SessionAgent } from './catalog.ts'
import { getFailure, recordUsageLimit, summarizeFailure } from './failures.ts'
import { waitAtMost } from './launch.ts'
import { closeSession, terminateSession } from './lifetime.ts'
import { buildHandoff, buildPrompt, CONTINUE_INSTRUCTION } from './prompts.ts'
import {
  CLEAR_COMMAND,
  countPlainMessages,
  describeUnknownCommand,
  isKnownCommand,
  parseSlashCommand,
  type ParsedCommand,
} from './slash-commands.ts'
import type { LiveSession, Needs, SessionDependencies } from './state.ts'
import { trackWrite } from './steers.ts'
import { beginTurn, finishTurn, forgetConversation, getProcessColumns, suppressCompletionAlert } from './turns.ts'

/** Some agents report their commands only shortly after the session has opened. */
const COMMANDS_TIMEOUT_MS = 2000

interface CommittedTurn extends TurnInput {
  command?: ParsedCommand
  handoff?: string
  /** The conversation's state was `new` before this turn. */
  wasNew: boolean
}

/** The outcome of a wake whose prompt the agent did not take. A locked conversation and a usage limit resolve without the owner. */
export function createUnsentOutcome(
  dependencies: Needs<'usageLimits'>,
  chatId: string,
  { adapter, offer }: SessionAgent,
  failure: SessionFailure,
): WakeOutcome {
  const message = `${summarizeFailure(adapter, failure)} ${failure.message}`.trim()
  if (recordUsageLimit(dependencies, chatId, offer.name, failure) === 'deferred')
    return { kind: 'unsent', reason: 'cooldown', message }
  return failure.cause === 'conversation_locked'
    ? { kind: 'unsent', reason: 'conversation_access', message }
    : createNeedsOwnerOutcome(message)
}

function commitTurn(dependencies: SessionDependencies, live: LiveSession, wake: Wake, scope: string): CommittedTurn {
  const { db, conversations, store, commandsByChatId } = dependencies
  const { chatId, session, agent } = live
  const commands = commandsByChatId.get(chatId)
  return db.transaction(() => {
    const row = store.get(chatId)
    const isNewConversation = !row || row.state === 'new'
    // A command takes a turn of its own.
    const input = wake.commitTurn({
      isNewConversation,
      countMessages: (messages) => countPlainMessages(messages, commands) || 1,
    })
    const command = input.messages[0] && parseSlashCommand(input.messages[0].text, commands)
    const seqs = input.messages.map(({ seq }) => seq)
    const handoff = isNewConversation ? buildHandoff(dependencies, chatId, row?.clearedSeq ?? 0, seqs) : undefined
    // A command cannot carry the handoff, so that stays due for the next prompt.
    const state = command && handoff ? 'new' : 'resumable'
    store.save({ chatId, scope, id: session.id, state, wakeId: wake.id, ...getProcessColumns(live) })
    if (agent.adapter.sessionKey) conversations.addAlias(chatId, { [agent.adapter.sessionKey]: session.id })
    return { ...input, command, handoff, wasNew: row?.state === 'new' }
  })
}

/** Completes the message `seq`, which holds `/clear` or an unknown command, without the agent. */
function runLocalCommand(
  { ctx, db, chat, queue, delivery, store }: Needs<'ctx' | 'db' | 'chat' | 'queue' | 'delivery' | 'store'>,
  live: LiveSession,
  { name }: ParsedCommand,
  seq: number,
  isUnused: boolean,
): void {
  const { chatId } = live
  const { title } = live.agent.offer
  const isClear = name === CLEAR_COMMAND.name
  db.transaction(() => {
    delivery.acknowledgeMessages(chatId, [seq])
    store.update(chatId, { pid: null, processStartTime: null, ...((isClear || isUnused) && { state: 'new' }) })
    if (isClear) {
      // Not `seq`: the reply of a turn that was running follows it.
      store.update(chatId, { clearedSeq: chat.summary(chatId).lastSeq })
      const text = `${title} starts a new conversation, without the history above.`
      chat.postEntry(chatId, { role: 'warning', label: 'New conversation', text })
    } else chat.postEntry(chatId, { role: 'warning', text: describeUnknownCommand(name, title) })
    suppressCompletionAlert({ queue, delivery }, chatId)
    ctx.call(AgentEnded, { chatId, ending: { kind: 'clean' } })
    delivery.endTurn(chatId)
  })
  if (isClear) void closeSession(live)
}

function writePrompt({ session }: LiveSession, prompt: Prompt, command: ParsedCommand | undefined): Promise<void> {
  if (!command || !session.runCommand) return session.sendPrompt(prompt)
  return session.runCommand(command.name, { ...prompt, text: prompt.text.slice(command.name.length + 1).trimStart() })
}

/** May run inside the transaction that saves the owner's message. The prompt is written only after that commits. */
export async function startTurn(
  dependencies: SessionDependencies,
  live: LiveSession,
  wake: Wake,
  scope: string,
): Promise<WakeOutcome> {
  let committedTurn: CommittedTurn
  try {
    committedTurn = commitTurn(dependencies, live, wake, scope)
  } catch (error) {
    if (!isBackchannelError(error) || error.kind !== 'unavailable') throw error
    // The transaction was rolled back, even if `wake.commitTurn` had returned.
    return { kind: 'unsent', reason: 'failed', message: error.message }
  }
  const { promise, resolve } = Promise.withResolvers<WakeOutcome>()
  dependencies.db.afterCommit(() => resolve(sendTurn(dependencies, live, wake, committedTurn)))
  // A transaction is synchronous, so this takes effect only after a rollback.
  queueMicrotask(() => resolve({ kind: 'unsent', reason: 'cancelled', message: 'Its transaction was rolled back.' }))
  return promise
}

async function sendTurn(
  dependencies: SessionDependencies,
  live: LiveSession,
  wake: Wake,
  { messages, instructions, command, handoff, wasNew }: CommittedTurn,
): Promise<WakeOutcome> {
  const { db, store, commandsByChatId } = dependencies
  const { chatId, agent } = live
  if (command) {
    if (command.name !== CLEAR_COMMAND.name) await waitAtMost(live.commandsReported.promise, COMMANDS_TIMEOUT_MS)
    if (command.name === CLEAR_COMMAND.name || !isKnownCommand(command.name, commandsByChatId.get(chatId))) {
      runLocalCommand(dependencies, live, command, messages[0]!.seq, wasNew)
      return { kind: 'accepted' }
    }
    if (wake.signal.aborted)
      return { kind: 'unsent', reason: 'cancelled', message: 'It was cancelled before it was sent.' }
  }

  const leadingParagraphs = [handoff, instructions ?? (messages.length > 0 ? undefined : CONTINUE_INSTRUCTION)]
  const prompt = buildPrompt(dependencies, chatId, messages, command ? [] : leadingParagraphs)
  const turn = beginTurn(dependencies, live, { promptId: prompt.id, commandName: command?.name, isFirst: wasNew })
  live.unconfirmedPrompts.set(
    prompt.id,
    messages.map(({ seq }) => seq),
  )

  async function sendPrompt(): Promise<WakeOutcome> {
    try {
      await writePrompt(live, prompt, command)
      return { kind: 'accepted' }
    } catch (error) {
      const failure = getFailure(error)
      if (!failure) {
        // Whether a turn is running is unknown. The exit ends it, and reports the failure.
        void terminateSession(live)
        return { kind: 'uncertain', message: formatError(getErrorMessage(error), live.secrets) }
      }
      void finishTurn(dependencies, live, { status: 'unsent' })
      if (!live.hasBackgroundWork) void closeSession(live)
      if (wasNew) db.transaction(() => store.update(chatId, { state: 'new' }))
      if (failure.cause !== 'conversation_missing' || !live.isResumed)
        return createUnsentOutcome(dependencies, chatId, agent, {
          ...failure,
          message: formatError(failure.message, live.secrets),
        })
      db.transaction(() => forgetConversation(dependencies, chatId, agent.offer.title))
      return { kind: 'unsent', reason: 'cooldown', message: 'Starting a new conversation.' }
    }
  }

  const exitOutcome = live.process.exited.then((): WakeOutcome => ({
    kind: 'uncertain',
    message: `${agent.offer.title} exited while it was being prompted.`,
  }))
  const outcome = Promise.race([sendPrompt(), exitOutcome])
  // Automation records the outcome in the microtasks after this function returns. A steer must not precede that.
  trackWrite(
    dependencies,
    live,
    turn,
    outcome.then(
      () => setImmediate(),
      () => {},
    ),
  )
  return outcome
}
