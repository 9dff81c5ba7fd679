import { alignToCodePoint } from './text.ts'

/** Clients truncate longer results, or redirect them to a file. */
export const MAX_RESULT_CHARACTERS = 10_000
/** The JSON overhead of each message, which also bounds the number of messages in a result. */
const ENVELOPE_CHARACTERS = 40
export const MAX_MESSAGES_PER_RESULT = MAX_RESULT_CHARACTERS / ENVELOPE_CHARACTERS
const MAX_REPEATS = 2

/** An owner message that the agent has not acknowledged. */
export interface PendingMessage {
  seq: number
  length: number
  /**
   * `unsure`: delivered by a wait or a wake, which the agent may not have received. `sending`: in a prompt that is not
   * yet sent.
   */
  state: 'saved' | 'sending' | 'delivered' | 'unsure'
  /** The offsets of the most recently delivered part. */
  partStart: number
  partEnd: number
  repeats: number
}

export interface DeliveryOptions {
  callKind: 'read' | 'write' | 'wait'
  seen: number | undefined
  /** A stopped agent would acknowledge a message without acting on it, so none is delivered. */
  isStopped?: boolean
}

export interface DeliveryPlan {
  acknowledged: number[]
  /** The messages that are still unacknowledged after `MAX_REPEATS` redeliveries. */
  expired: number[]
  /** The messages to include in this result, each with its new state. */
  included: { message: PendingMessage; repeated: boolean }[]
  more: boolean
}

function isAcknowledged({ seq, state }: PendingMessage, { callKind, seen }: DeliveryOptions): boolean {
  if (state === 'saved') return false
  if (seen !== undefined) return seq <= seen
  // A write implies that the agent received the result of its wait, or its wake prompt.
  return state === 'delivered' || (state === 'unsure' && callKind === 'write')
}

/** Returns the end offset of the part of `text` that begins at `start`. */
export const getPartEnd = (text: string, start: number): number =>
  alignToCodePoint(text, Math.min(text.length, start + MAX_RESULT_CHARACTERS))

/** Computes which messages one tool call acknowledges and which it returns. `pending` must be sorted by `seq`. */
export function planDelivery(
  pending: PendingMessage[],
  options: DeliveryOptions,
  getText: (seq: number) => string,
): DeliveryPlan {
  const plan: DeliveryPlan = { acknowledged: [], expired: [], included: [], more: false }
  let remainingCharacters = MAX_RESULT_CHARACTERS

  function includeMessage(message: PendingMessage, repeated: boolean): void {
    const { seq, length } = message
    const partStart = repeated ? message.partStart : message.partEnd
    const size = length - partStart + ENVELOPE_CHARACTERS
    // Messages are delivered in order, and only the first message of a result may be split.
    plan.more ||= size > remainingCharacters && plan.included.length > 0
    if (plan.more) return
    const partEnd = size > remainingCharacters ? getPartEnd(getText(seq), partStart) : length
    // Without `seen`, a message that a wait delivered is redelivered only once, even if the next call is also a wait.
    const isUnsure = options.callKind === 'wait' && !(repeated && options.seen === undefined)
    const repeats = message.repeats + Number(repeated)
    plan.included.push({
      message: { seq, length, state: isUnsure ? 'unsure' : 'delivered', partStart, partEnd, repeats },
      repeated,
    })
    plan.more = partEnd < length
    remainingCharacters -= size
  }

  for (const message of pending) {
    const isReceived = isAcknowledged(message, options)
    if (isReceived && message.partEnd === message.length) plan.acknowledged.push(message.seq)
    else if (options.isStopped) continue
    else if (isReceived || message.state === 'saved') includeMessage(message, false)
    else if (message.repeats < MAX_REPEATS) includeMessage(message, true)
    else plan.expired.push(message.seq)
  }
  return plan
}
