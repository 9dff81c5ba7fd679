import type { ChatSummary, SendMode } from '../../../plugins/contracts/index.ts'

export type ComposerMode = SendMode | 'answer'

/** The mounted composer, for the items of the `draft` and `composerTools` slots. */
export interface ComposerHandle {
  readonly textarea: HTMLTextAreaElement
  readonly isEmpty: boolean
  /** Moves the draft to the outbox. Does nothing if it is empty. */
  sendDraft(mode: ComposerMode | 'interrupt'): void
}

/** A snapshot taken when the owner began the message. Later changes to the chat do not alter it. */
export interface DraftContext {
  replyToSeq: number | null
  defaultMode: SendMode
}

export interface ModeInputs {
  summary: ChatSummary
  /** The entry that a message begun now would answer. */
  currentReplyToSeq: number | undefined
  /** Undefined while the composer is empty. */
  context: DraftContext | undefined
  chosenMode: SendMode | undefined
}

export interface SendPlan {
  /** The mode of Return and of the send button. */
  mode: ComposerMode
  /** The mode of Ctrl+Return. */
  alternateMode: ComposerMode
  /** The entry that the mode `answer` replies to. */
  replyToSeq: number | undefined
  /** The modes to offer, or none if all have the same effect. */
  choices: ComposerMode[]
}

/** Whether a message sent with the mode `queue` would stay in the queue. */
export function canQueue({ activity, holds, silent, queued, replyToSeq }: ChatSummary): boolean {
  return activity !== 'idle' || replyToSeq !== undefined || holds.length > 0 || silent || queued > 0
}

export function planSend({ summary, currentReplyToSeq, context, chosenMode }: ModeInputs): SendPlan {
  const seenSeq = context ? (context.replyToSeq ?? undefined) : currentReplyToSeq
  const replyToSeq = seenSeq ?? currentReplyToSeq
  // A question, a Stop or a blocked goal changes `summary.defaultMode`, which must not affect a message begun earlier.
  const { defaultMode } = context ?? summary

  if (seenSeq !== undefined) {
    const mode = chosenMode ?? 'answer'
    const choices: ComposerMode[] = mode === 'steer' ? ['answer', 'queue', 'steer'] : ['answer', 'queue']
    return { mode, alternateMode: 'answer', replyToSeq, choices }
  }
  const mode = chosenMode ?? defaultMode
  const choices: ComposerMode[] = canQueue(summary) ? ['queue', 'steer'] : []
  if (replyToSeq !== undefined) choices.unshift('answer')
  return { mode, alternateMode: mode === 'queue' ? 'steer' : 'queue', replyToSeq, choices }
}

/** The hint beside the send button. `modifier` is the name of the Ctrl or ⌘ key. */
export function describeKeys({ mode, alternateMode, choices }: SendPlan, isStopped: boolean, modifier: string): string {
  if (choices.length === 0) return 'Return sends now'
  const describeMode = (keyMode: ComposerMode): string => {
    if (!isStopped) return `${keyMode}s`
    return keyMode === 'queue' ? 'queues, still stopped' : `${keyMode}s and resumes`
  }
  const hint = `Return ${describeMode(mode)}`
  return mode === alternateMode ? hint : `${hint} · ${modifier}+Return ${describeMode(alternateMode)}`
}
