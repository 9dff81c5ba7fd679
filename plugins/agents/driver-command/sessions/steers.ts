// Sends the owner's messages into a running turn, and records each prompt's receipt.
import type { TurnInput } from '../../../contracts/index.ts'
import { buildPrompt } from './prompts.ts'
import { countPlainMessages } from './slash-commands.ts'
import type { LiveSession, Needs, Turn } from './state.ts'

type ReceiptDependencies = Needs<'ctx' | 'db' | 'delivery' | 'store'>
export type SteerDependencies = ReceiptDependencies & Needs<'chat' | 'commandsByChatId' | 'usageLimits'>

/** Records that the agent has read the prompt `promptId` or, with `isRead` false, that it certainly has not. */
export function resolvePrompt(
  { ctx, db, delivery, store }: ReceiptDependencies,
  live: LiveSession,
  promptId: string,
  isRead: boolean,
): void {
  const { chatId, unconfirmedPrompts } = live
  const seqs = unconfirmedPrompts.get(promptId)
  unconfirmedPrompts.delete(promptId)
  if (!seqs?.length) return
  db.writeWithRetry(() => {
    // After a handoff, these messages belong to the next conversation.
    if (live.isRetired || !store.get(chatId)) return
    if (isRead) delivery.acknowledgeMessages(chatId, seqs)
    else delivery.requeueMessages(chatId, seqs)
  }).catch((err: unknown) => ctx.log.error({ err, chatId }, "a prompt's receipt was not saved"))
}

/** Marks the unsent messages before the first command as possibly delivered, and returns them. */
function commitSteer(
  { db, chat, delivery, commandsByChatId }: SteerDependencies,
  chatId: string,
): TurnInput['messages'] {
  if (delivery.getBacklog(chatId).unsent.length === 0 || chat.summary(chatId).stopped) return []
  return db.transaction(() => {
    const { messages, omittedSeqs } = delivery.loadPromptMessages(chatId, Infinity)
    const deferredMessages = messages.splice(countPlainMessages(messages, commandsByChatId.get(chatId)))
    delivery.requeueMessages(chatId, [...deferredMessages.map(({ seq }) => seq), ...omittedSeqs])
    delivery.recordPromptOutcome(
      chatId,
      messages.map(({ seq }) => seq),
      true,
    )
    return messages
  })
}

/** Blocks further steers of `turn` until `write` settles, then sends the messages that have arrived meanwhile. */
export function trackWrite(
  dependencies: SteerDependencies,
  live: LiveSession,
  turn: Turn,
  write: Promise<unknown>,
): void {
  turn.pendingWrite = Promise.race([write, live.process.exited]).then(() => {
    turn.pendingWrite = undefined
    sendSteers(dependencies, live)
  })
}

/** Sends the unsent messages into the running turn. Any that it cannot send are sent with the next wake. */
export function sendSteers(dependencies: SteerDependencies, live: LiveSession): void {
  const { ctx } = dependencies
  const { chatId, session, turn } = live
  if (turn?.phase !== 'running' || !session.steer || live.closing || live.isRetired) return
  if (turn.pendingWrite || turn.interruption || turn.isClosedToSteers) return
  if (dependencies.usageLimits?.getActiveLimit(live.agent.offer.name)) return

  const writeSteer = async (messages: TurnInput['messages']): Promise<void> => {
    const prompt = buildPrompt(dependencies, chatId, messages)
    live.unconfirmedPrompts.set(
      prompt.id,
      messages.map(({ seq }) => seq),
    )
    if (await session.steer!(prompt)) return
    turn.isClosedToSteers = true
    resolvePrompt(dependencies, live, prompt.id, false)
  }
  const logError = (err: unknown): void => ctx.log.warn({ err, chatId }, 'a steer failed')
  try {
    const messages = commitSteer(dependencies, chatId)
    // After a rejection, delivery is uncertain: the messages stay unconfirmed, and the owner is notified when the turn ends.
    if (messages.length > 0) trackWrite(dependencies, live, turn, writeSteer(messages).catch(logError))
  } catch (err) {
    logError(err)
  }
}
