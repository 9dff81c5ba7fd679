// Builds what a live session's model reads.
import { randomUUID } from 'node:crypto'
import { AttachmentStores, HandoffContextProviders } from '../../../contracts/index.ts'
import type { Message, Prompt, TurnInput } from '../../../contracts/index.ts'
import { truncateText } from '../../../lib/plain-text.ts'
import type { Needs } from './state.ts'

export const SESSION_INSTRUCTIONS = `\
The user is your owner, who talks to you through Backchannel and may be on a phone, away from this computer. They see \
your steps as you work, and the final text of each turn is your reply to them, in Markdown. A chat may have a \
Backchannel goal, which outlasts turns: while it is active, keep working on it without asking whether to go on, and \
end it only with goal_finish. In long work, report progress with rollout_update. To show a file or a screenshot, use chat_write.`

export const CONTINUE_INSTRUCTION =
  'Check what is already done, and finish any open request of the owner. If there is none, say so in one line.'

/** The formats and size that the vendors' models accept. Any other image is passed by path. */
const IMAGE_TYPES = new Set(['image/png', 'image/jpeg', 'image/gif', 'image/webp'])
const MAX_IMAGE_BYTES = 3_750_000

const MAX_HANDOFF_ENTRIES = 100
const MAX_HANDOFF_CHARACTERS = 24_000
const MAX_HANDOFF_ENTRY_CHARACTERS = 8000

function describeReply(replyTo: string | null | undefined): string | undefined {
  if (replyTo === undefined) return undefined
  return replyTo === null
    ? '(This is not an answer to what you asked.)'
    : `(This answers your ${JSON.stringify(replyTo)}.)`
}

/** Joins `leadingParagraphs` and `messages` into one user message. Call it after the commit that released their files. */
export function buildPrompt(
  { ctx, chat }: Needs<'ctx' | 'chat'>,
  chatId: string,
  messages: TurnInput['messages'],
  leadingParagraphs: (string | undefined)[] = [],
): Prompt {
  const [attachmentStore] = ctx.all(AttachmentStores)
  const paragraphs = [...leadingParagraphs]
  const images: NonNullable<Prompt['images']> = []
  for (const { seq, text, replyTo, attachments } of messages) {
    paragraphs.push(text, describeReply(replyTo))
    if (!attachments) continue
    for (const { id, name, mimeType, size } of chat.findMessage(chatId, seq)?.attachments ?? []) {
      const path = attachmentStore?.getFilePath?.(chatId, id)
      if (path && IMAGE_TYPES.has(mimeType) && size <= MAX_IMAGE_BYTES) images.push({ path, mimeType })
      else paragraphs.push(`Attached file ${JSON.stringify(name)} (attachment id ${id})${path ? `: ${path}` : ''}`)
    }
  }
  return {
    id: randomUUID(),
    text: paragraphs.filter(Boolean).join('\n\n'),
    images: images.length > 0 ? images : undefined,
  }
}

/** Returns the newest of `entries` that fit in a handoff, oldest first. */
function selectHistory(entries: Message[]): object[] {
  const history: object[] = []
  let remainingCharacters = MAX_HANDOFF_CHARACTERS
  for (const { role, text, attachments } of entries.toReversed()) {
    const excerpt = truncateText(text, MAX_HANDOFF_ENTRY_CHARACTERS)
    remainingCharacters -= excerpt.length
    if (remainingCharacters < 0) break
    const files = attachments?.map(({ id, name }) => ({ id, name }))
    history.unshift({ from: role === 'user' ? 'owner' : 'agent', text: excerpt, attachments: files })
  }
  return history
}

/**
 * Returns the chat's history after `clearedSeq` for a new conversation, or `undefined` if there is none. It omits the
 * messages `promptSeqs` and those that are still unsent. Runs inside a transaction.
 */
export function buildHandoff(
  { ctx, chat }: Needs<'ctx' | 'chat'>,
  chatId: string,
  clearedSeq: number,
  promptSeqs: number[],
): string | undefined {
  const { lastSeq, generation } = chat.summary(chatId)
  const afterSeq = Math.max(clearedSeq, lastSeq - MAX_HANDOFF_ENTRIES)
  const entries = chat
    .listMessagesAfter(chatId, afterSeq)
    .filter(({ seq, role, receipt }) => role !== 'warning' && receipt !== 'saved' && !promptSeqs.includes(seq))
  // A goal may have a progress report and no entry.
  const isTakeover = generation > 0 && clearedSeq === 0
  if (entries.length === 0 && !isTakeover) return undefined
  const context: Record<string, unknown> = { history: selectHistory(entries) }
  for (const provider of ctx.all(HandoffContextProviders)) {
    try {
      context[provider.name] = provider.getContext(chatId)
    } catch (err) {
      ctx.log.error({ err, chatId, provider: provider.name }, 'a handoff context provider failed')
    }
  }
  return `\
You are taking over this chat from an earlier conversation, which may have dealt with everything in this record. \
Do not repeat its work.

${JSON.stringify(context)}`
}
