// Implements the agent's read, write, wait and completion calls.
import {
  TakeAgentNotice,
  CanEndTurn,
  TurnCompleting,
  type AgentFile,
  type AgentNotice,
  type IdempotencyKey,
} from '../../contracts/index.ts'
import { limitWaitTimeout, type RequestLimits } from '../../lib/request-limits.ts'
import { completeRequest, recordAgentWork, setActivity } from './activity.ts'
import type { ChatDependencies, ReleaseDependencies } from './dependencies.ts'
import { deliverMessages, readMessagePart, type DeliveryResult } from './delivery.ts'
import { attachFiles, getAttachmentStore } from './attachments.ts'
import { isStopped } from './holds.ts'
import { releaseIfDue } from './queue.ts'
import { getActivityAfterEmptyAwait } from './rules/activity.ts'
import type { DeliveryOptions } from './rules/delivery.ts'
import { validateText } from './rules/text.ts'
import { appendEntry } from './transcript.ts'
import type { Wait } from './waits.ts'

/** The calling conversation and its request. */
export interface CallerContext {
  chatId: string
  isLiveSession?: boolean
  signal: AbortSignal
  limits: RequestLimits
  /** Throws if a handoff has retired the conversation since the call started. */
  assertCurrent(): void
}

export interface TurnResult extends DeliveryResult {
  /**
   * `messages`, `ok`, `timeout`, `cancelled`, `stopped`, or the status of another plugin's `AgentNotice`, which also sets
   * `next`.
   */
  status: string
  next?: string
  isStopped?: boolean
  /** The agent's question has no answer yet. */
  isAsking?: boolean
  /** The agent may stop waiting, because `maxIdleMinutes` has elapsed or it can be restarted. */
  mayEndTurn?: true
}

export interface WriteInput {
  message: string
  seen?: number
  requestId?: string
  question?: boolean
  options?: string[]
  files?: AgentFile[]
}

const hasMessages = ({ messages }: DeliveryResult): boolean => messages.length > 0

function buildTurnResult(
  dependencies: Pick<ChatDependencies, 'ctx' | 'store'>,
  chatId: string,
  delivery: DeliveryResult,
): TurnResult {
  const turn = {
    ...delivery,
    isStopped: isStopped(dependencies, chatId),
    isAsking: dependencies.store.chats.get(chatId).questionSeq !== null,
  }
  if (hasMessages(delivery)) return { ...turn, status: 'messages' }
  return turn.isStopped
    ? { ...turn, status: 'stopped' }
    : { ...turn, status: 'ok', ...dependencies.ctx.call(TakeAgentNotice, { chatId }) }
}

/** Runs `work` in a write transaction. Cancels the chat's open wait, which a newer call supersedes. */
function commitTurn(
  dependencies: Pick<ChatDependencies, 'ctx' | 'db' | 'store' | 'waits'>,
  caller: CallerContext,
  work: () => DeliveryResult,
): Promise<TurnResult> {
  return dependencies.db.write(() => {
    caller.assertCurrent()
    dependencies.waits.cancel(caller.chatId)
    return buildTurnResult(dependencies, caller.chatId, work())
  })
}

/** Releases and delivers the next queued message if it is due. Otherwise returns `delivery` unchanged. */
function deliverQueuedIfDue(
  dependencies: ReleaseDependencies,
  chatId: string,
  delivery: DeliveryResult,
  callKind: DeliveryOptions['callKind'],
): DeliveryResult {
  if (releaseIfDue(dependencies, chatId) === undefined) return delivery
  // `seen: 0` acknowledges nothing, because this call has already applied its acknowledgements.
  return { ...deliverMessages(dependencies, chatId, { callKind, seen: 0 }), acknowledged: delivery.acknowledged }
}

/** Scopes `requestId` to the chat's `generation` and `requestEpoch`, because the next conversation may reuse the same ids. */
export function buildIdempotencyKey(
  { store }: Pick<ChatDependencies, 'store'>,
  chatId: string,
  action: string,
  requestId: string,
): Omit<IdempotencyKey, 'input'> {
  const { generation, requestEpoch } = store.chats.get(chatId)
  const prefix = requestEpoch === 0 ? generation : `${generation}.${requestEpoch}`
  return { scope: chatId, action, id: `${prefix}:${requestId}` }
}

export function readMessages(
  dependencies: ReleaseDependencies,
  caller: CallerContext,
  seen: number | undefined,
): Promise<TurnResult> {
  const { chatId } = caller
  return commitTurn(dependencies, caller, () =>
    deliverQueuedIfDue(dependencies, chatId, deliverMessages(dependencies, chatId, { callKind: 'read', seen }), 'read'),
  )
}

export function readMessageBySeq(
  dependencies: Pick<ChatDependencies, 'ctx' | 'db' | 'store' | 'feed' | 'waits'>,
  caller: CallerContext,
  seq: number,
  offset: number,
): Promise<TurnResult> {
  return commitTurn(dependencies, caller, () => readMessagePart(dependencies, caller.chatId, seq, offset))
}

export async function writeMessage(
  dependencies: ReleaseDependencies,
  caller: CallerContext,
  input: WriteInput,
): Promise<TurnResult> {
  const { chatId } = caller
  const text = validateText(input.message, input.files)
  // A repeated request must not read its files again: they may have been deleted.
  const hasNewFiles =
    !!input.files?.length &&
    !dependencies.db.hasRun(buildIdempotencyKey(dependencies, chatId, 'chat_write', input.requestId ?? ''))
  const fileIds = hasNewFiles ? await getAttachmentStore(dependencies).saveDrafts(chatId, input.files!) : []
  const options = input.question || input.options?.length ? (input.options ?? []) : undefined
  const appendMessage = (): void => {
    appendEntry(dependencies, chatId, {
      role: 'agent',
      text,
      options,
      attachments: attachFiles(dependencies, chatId, fileIds),
    })
    recordAgentWork(dependencies, chatId)
  }

  return commitTurn(dependencies, caller, () => {
    const { requestId, seen } = input
    // A live session receives every owner message in a prompt.
    const deliverUnread = (seen: number | undefined): DeliveryResult =>
      caller.isLiveSession
        ? { messages: [], more: false }
        : deliverMessages(dependencies, chatId, { callKind: 'write', seen })
    if (requestId) {
      const writeId = {
        ...buildIdempotencyKey(dependencies, chatId, 'chat_write', requestId),
        input: [text, options, input.files],
      }
      const { isRepeat } = dependencies.db.once(writeId, appendMessage)
      // The first result was probably lost, so a repeat must not implicitly acknowledge the messages in it.
      if (isRepeat) return deliverUnread(seen ?? 0)
    } else {
      appendMessage()
    }
    const delivery = deliverUnread(seen)
    if (options && !hasMessages(delivery)) setActivity(dependencies, dependencies.store.chats.get(chatId), 'asking')
    return delivery
  })
}

export function awaitAnswer(
  dependencies: ReleaseDependencies,
  caller: CallerContext,
  seen: number | undefined,
): Promise<TurnResult> {
  return waitForMessages(dependencies, caller, seen, (delivery) => {
    const turn = buildTurnResult(dependencies, caller.chatId, delivery)
    const chat = dependencies.store.chats.get(caller.chatId)
    if (turn.status === 'ok') setActivity(dependencies, chat, getActivityAfterEmptyAwait(chat.activity))
    return turn
  })
}

export function completeTurn(
  dependencies: ReleaseDependencies,
  caller: CallerContext,
  seen: number | undefined,
): Promise<TurnResult> {
  const { ctx, store } = dependencies
  const { chatId } = caller
  return waitForMessages(dependencies, caller, seen, (delivery) => {
    // A message is still in the inbox only if a Stop withheld it, and the request is incomplete until it is delivered.
    if (store.inbox.hasAny(chatId)) return buildTurnResult(dependencies, chatId, delivery)
    const rejection = ctx.call(TurnCompleting, { chatId })
    if (rejection && !rejection.shouldWait) return { ...delivery, ...rejection }
    if (!rejection) completeRequest(dependencies, chatId)
    return {
      ...buildTurnResult(dependencies, chatId, deliverQueuedIfDue(dependencies, chatId, delivery, 'wait')),
      timeoutResult: rejection,
    }
  })
}

/** Returns the unread messages. If there are none, calls `onNoUnread`, and waits if that returns the status `ok`. */
async function waitForMessages(
  dependencies: ReleaseDependencies,
  caller: CallerContext,
  seen: number | undefined,
  onNoUnread: (delivery: DeliveryResult) => TurnResult & { timeoutResult?: AgentNotice & { hasDeadline?: true } },
): Promise<TurnResult> {
  const { ctx, db, clock, store, waits } = dependencies
  const { chatId, signal } = caller
  let wait: Wait<TurnResult> | undefined
  let emptySince = clock.now()

  function pollMessages(): TurnResult | undefined {
    const turn = buildTurnResult(
      dependencies,
      chatId,
      deliverMessages(dependencies, chatId, { callKind: 'wait', seen: 0 }),
    )
    return turn.status === 'ok' ? undefined : turn
  }

  function beginWait(): ReturnType<typeof onNoUnread> {
    if (signal.aborted) return { status: 'cancelled', messages: [], more: false }
    caller.assertCurrent()
    waits.cancel(chatId)
    const unreadDelivery = deliverMessages(dependencies, chatId, { callKind: 'wait', seen })
    const turn = hasMessages(unreadDelivery)
      ? buildTurnResult(dependencies, chatId, unreadDelivery)
      : onNoUnread(unreadDelivery)
    if (turn.status !== 'ok') return turn
    emptySince = store.chats.get(chatId).emptyWaitsSince ?? emptySince
    store.chats.update(chatId, { emptyWaitsSince: emptySince })
    // Register the wait inside the transaction, so that no message can arrive between the inbox check and the wait.
    wait = waits.begin(chatId, signal, limitWaitTimeout(ctx.config.maxWaitMs, caller.limits), pollMessages)
    return turn
  }

  const initialResult = await db.write(beginWait).catch((error: unknown) => {
    wait?.cancel()
    throw error
  })
  if (!wait) return initialResult
  const outcome = await wait.outcome
  if (typeof outcome === 'object') return { ...outcome, acknowledged: initialResult.acknowledged }
  if (outcome === 'cancelled') return { ...initialResult, status: outcome }
  const hasIdleTimedOut = clock.now() - emptySince >= ctx.config.maxIdleMinutes * 60_000
  const mayEndTurn = (hasIdleTimedOut && !initialResult.timeoutResult?.hasDeadline) || ctx.call(CanEndTurn, { chatId })
  return { ...initialResult, status: outcome, ...initialResult.timeoutResult, mayEndTurn }
}
