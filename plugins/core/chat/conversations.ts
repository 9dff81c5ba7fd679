// Resolves every tool call, of any plugin, to the chat of the calling conversation.
import { BackchannelError, isBackchannelError, Type } from '../../../kernel/index.ts'
import { IdentityResolvers, StdioMeta, ToolCalled } from '../../contracts/index.ts'
import type { AgentTool, ToolCall, ToolExtension, ToolResult } from '../../contracts/index.ts'
import { recordAgentWork } from './activity.ts'
import type { ChatDependencies } from './dependencies.ts'
import { isStopped } from './holds.ts'
import { setProject } from './metadata.ts'
import { findClientProject } from './project-access.ts'
import {
  detectAgentName,
  findCallIdentity,
  findMetaIdentity,
  findRequestIdentity,
  generateSecret,
} from './rules/identity.ts'
import type { Conversation } from './store/conversations.ts'
import { NOTICES, ERROR_MESSAGES } from './prompts.ts'

export interface CallResolver {
  getChatId: (call: ToolCall) => string
  findChatId: (call: ToolCall) => string | undefined
  /**
   * `messagingTools` return unread messages and update the activity themselves, so the extension skips both for them.
   */
  createExtension: (messagingTools: AgentTool[]) => ToolExtension
}

const handleSchema = Type.Optional(Type.String({ description: 'Only if a result gave you one.' }))

export function resolveConversation(
  { ctx, store }: Pick<ChatDependencies, 'ctx' | 'store'>,
  call: ToolCall,
): Conversation | undefined {
  const identity = findCallIdentity(ctx.all(IdentityResolvers), call)
  const conversation = identity && store.conversations.find(identity.key)
  if (!conversation && (identity?.source === 'handle' || identity?.source === 'bound')) {
    throw new BackchannelError('not_found', 'unknown_handle', ERROR_MESSAGES.unknownHandle)
  }
  return conversation
}

export function addConversationAlias(
  { ctx, store }: Pick<ChatDependencies, 'ctx' | 'store'>,
  chatId: string,
  meta: Record<string, string>,
  { shouldMove = false } = {},
): void {
  const key = findMetaIdentity(ctx.all(IdentityResolvers), meta)?.key
  if (key && (shouldMove || (store.conversations.find(key)?.isRetired ?? true))) store.conversations.attach(key, chatId)
}

export function removeConversationAlias(
  { ctx, store }: Pick<ChatDependencies, 'ctx' | 'store'>,
  chatId: string,
  meta: Record<string, string>,
): void {
  const key = findMetaIdentity(ctx.all(IdentityResolvers), meta)?.key
  if (key && store.conversations.findCurrentChatIds([key])[0] === chatId) store.conversations.detach(key)
}

export function findChatIdByIdentity(
  { ctx, store }: Pick<ChatDependencies, 'ctx' | 'store'>,
  { handle, meta }: { handle?: string; meta: ToolCall['meta'] },
): string | undefined {
  const key = findRequestIdentity(ctx.all(IdentityResolvers), { handle, meta })?.key
  const conversation = key === undefined ? undefined : store.conversations.find(key)
  return conversation?.isRetired ? undefined : conversation?.chatId
}

export function findChatIdsByMeta(
  { ctx, store }: Pick<ChatDependencies, 'ctx' | 'store'>,
  metas: ToolCall['meta'][],
): (string | undefined)[] {
  const resolvers = ctx.all(IdentityResolvers)
  return store.conversations.findCurrentChatIds(metas.map((meta) => findMetaIdentity(resolvers, meta)?.key))
}

export function issueHandle({ store }: Pick<ChatDependencies, 'store'>, chatId: string): string {
  const { secret, key } = generateSecret('handle')
  store.conversations.attach(key, store.chats.get(chatId).id)
  return secret
}

/** Assigns the chat to the project that contains a stdio client's working directory, unless `call` names a project. */
function assignClientProject(
  dependencies: Pick<ChatDependencies, 'ctx' | 'ownerApi' | 'projects' | 'store' | 'feed'>,
  chatId: string,
  call: ToolCall,
): void {
  if (call.tool.conversation === 'opens' && call.args.project) return
  const project = findClientProject(dependencies, call)
  if (project) setProject(dependencies, chatId, project.name)
}

function getClientName({ client, meta }: ToolCall): string | undefined {
  const name = client ?? meta[StdioMeta.client]
  return typeof name === 'string' ? name : undefined
}

export function createCallResolver(
  dependencies: Pick<
    ChatDependencies,
    'ctx' | 'db' | 'clock' | 'ownerApi' | 'projects' | 'store' | 'feed' | 'presence'
  >,
): CallResolver {
  const { ctx, db, clock, store, feed, presence } = dependencies
  /**
   * The conversation key of each call in flight. A call that is issued a new handle does not have it in its arguments.
   */
  const keysByCall = new WeakMap<ToolCall, string>()

  function findConversation(call: ToolCall): Conversation | undefined {
    const key = keysByCall.get(call) ?? findCallIdentity(ctx.all(IdentityResolvers), call)?.key
    return key === undefined ? undefined : store.conversations.find(key)
  }

  function findChatId(call: ToolCall): string | undefined {
    const conversation = findConversation(call)
    return conversation?.isRetired ? undefined : conversation?.chatId
  }

  function getChatId(call: ToolCall): string {
    const conversation = findConversation(call)
    if (!conversation) throw new BackchannelError('invalid', 'no_conversation', ERROR_MESSAGES.noConversation)
    if (conversation.isRetired) throw new BackchannelError('conflict', 'handed_off', NOTICES.handedOff)
    return conversation.chatId
  }

  function createChat(key: string, call: ToolCall): Promise<void> {
    return db.write(() => {
      // A concurrent first call of the same conversation may have created the chat.
      if (store.conversations.find(key)) return
      const chatId = store.chats.create(clock.now())
      store.chats.update(chatId, {
        agent: detectAgentName(ctx.all(IdentityResolvers), { ...call, client: getClientName(call) }) ?? null,
      })
      store.conversations.attach(key, chatId)
      assignClientProject(dependencies, chatId, call)
    })
  }

  function recordCall(call: ToolCall, isMessagingTool: boolean): void {
    const chatId = findChatId(call)
    if (!chatId) return
    const isWork = (call.tool.kind ?? 'work') === 'work'
    const isCounted = call.tool.kind !== 'wait' && call.tool.conversation !== 'opens'
    store.chats.recordCall(chatId, clock.now(), isCounted)
    // The result of this call tells the agent to end its turn.
    if (isStopped(dependencies, chatId)) store.chats.update(chatId, { isAgentInTurn: 0 })
    if (isWork && !isMessagingTool) recordAgentWork(dependencies, chatId)
    feed.markChatChanged(chatId)
    ctx.call(ToolCalled, { chatId, call, isWork })
  }

  async function runTrackedCall(
    call: ToolCall,
    isMessagingTool: boolean,
    next: () => Promise<ToolResult>,
  ): Promise<ToolResult> {
    const endCall = presence.beginCall(getChatId(call))
    // Awaited only at the end, so that it shares a commit with the tool's own write.
    const recordWrite = db
      .write(() => recordCall(call, isMessagingTool))
      .catch((err: unknown) => ctx.log.error({ err }, 'failed to record a tool call'))
    try {
      const result = await next()
      // A Stop overrides the `next` instruction of any tool.
      const chatId = 'next' in result && !isMessagingTool && findChatId(call)
      return chatId && isStopped(dependencies, chatId) ? { ...result, next: NOTICES.stopped } : result
    } finally {
      await recordWrite
      endCall()
    }
  }

  async function runWithNewHandle(call: ToolCall, run: () => Promise<ToolResult>): Promise<ToolResult> {
    const { secret: handle, key } = generateSecret('handle')
    keysByCall.set(call, key)
    await createChat(key, call)
    try {
      const result = await run()
      return { handle, ...result, next: [NOTICES.newHandle, result.next].filter(Boolean).join(' ') }
    } catch (error) {
      // The chat has been created, so the agent needs the handle to retry in the same chat.
      if (isBackchannelError(error)) Object.assign(error.details, { handle })
      throw error
    }
  }

  return {
    getChatId,
    findChatId,
    createExtension: (messagingTools) => ({
      input: { handle: handleSchema },
      liveSession: { unlistedInputs: ['handle'] },

      async around(call, next) {
        if (call.tool.conversation === 'joins') return next()
        const run = (): Promise<ToolResult> => runTrackedCall(call, messagingTools.includes(call.tool), next)
        const identity = findCallIdentity(ctx.all(IdentityResolvers), call)
        if (!identity) return call.tool.conversation === 'opens' ? runWithNewHandle(call, run) : next()
        keysByCall.set(call, identity.key)
        if (!resolveConversation(dependencies, call)) await createChat(identity.key, call)
        return run()
      },

      notice(call) {
        const conversation = findConversation(call)
        if (!conversation) return undefined
        if (conversation.isRetired) return NOTICES.handedOff
        if (isStopped(dependencies, conversation.chatId)) return NOTICES.stopped
        return !call.isLiveSession && !messagingTools.includes(call.tool) && store.inbox.hasUnread(conversation.chatId)
          ? NOTICES.unread
          : undefined
      },
    }),
  }
}
