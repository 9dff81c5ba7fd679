import { BackchannelError, Type } from '../../../kernel/index.ts'
import {
  AgentFile,
  defineTool,
  MAX_ATTACHMENTS,
  type AgentTool,
  type ToolCall,
  type ToolResult,
} from '../../contracts/index.ts'
import { getRequestLimits } from '../../lib/request-limits.ts'
import type { ChatDependencies, ReleaseDependencies } from './dependencies.ts'
import { isStopped } from './holds.ts'
import { setProject } from './metadata.ts'
import { resolveAgentProject } from './project-access.ts'
import { getProjectFields } from './summary.ts'
import { buildPreview } from './rules/text.ts'
import {
  awaitAnswer,
  completeTurn,
  readMessages,
  readMessageBySeq,
  writeMessage,
  type CallerContext,
  type TurnResult,
} from './turns.ts'
import { buildNextInstruction, NOTICES, RULES } from './prompts.ts'

const TITLE_CHARACTERS = 100

const seenSchema = Type.Optional(
  Type.Integer({ minimum: 0, description: 'The highest seq of the messages that you have received whole; 0 if none.' }),
)

// Reading updates receipts, so no tool is read-only. None is destructive or accesses an external system.
const annotations = { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: false }

type GetChatId = (call: ToolCall) => string

export function createOpenTool(
  dependencies: Pick<ChatDependencies, 'ctx' | 'db' | 'ownerApi' | 'projects' | 'store' | 'feed' | 'waits'>,
  getChatId: GetChatId,
): AgentTool {
  const { db, store, feed, waits } = dependencies
  return defineTool({
    name: 'chat_open',
    title: 'Open the chat with the owner',
    description:
      'Opens your private chat with the owner and returns the working rules. Call it once at the start, and again ' +
      'if you lose track of the rules. If it returns a "handle", pass that in every later call.',
    // `seen` is accepted because models pass it to every tool. It is ignored, since this tool delivers no message.
    input: {
      seen: seenSchema,
      title: Type.Optional(Type.String({ description: "A few words on the task, for the owner's chat list." })),
      project: Type.Optional(
        Type.String({ description: "One of the owner's projects, by name or by your working directory." }),
      ),
    },
    annotations,
    kind: 'control',
    liveSession: false,
    conversation: 'opens',
    run: ({ title, project }, call) =>
      db.write(() => {
        const chatId = getChatId(call)
        if (title?.trim()) store.chats.update(chatId, { agentTitle: buildPreview(title, TITLE_CHARACTERS) })
        store.chats.update(chatId, { emptyWaitsSince: null })
        // Only the owner can change a project that is already set.
        if (project && !store.chats.get(chatId).project)
          setProject(dependencies, chatId, resolveAgentProject(dependencies, call, project))
        waits.cancel(chatId)
        feed.markChatChanged(chatId)
        const isChatStopped = isStopped(dependencies, chatId)
        const status = isChatStopped ? 'stopped' : 'ok'
        const nextInstruction = isChatStopped
          ? NOTICES.stopped
          : 'If you have a task, do it and report with chat_write; if not, call turn_completed to get one.'
        return {
          status,
          chatId,
          messages: [],
          more: false,
          ...getProjectFields(dependencies, chatId),
          rules: RULES,
          next: nextInstruction,
        }
      }),
  })
}

export function createMessagingTools(dependencies: ReleaseDependencies, getChatId: GetChatId): AgentTool[] {
  async function handleCall(
    call: ToolCall,
    runTurn: (caller: CallerContext) => Promise<TurnResult>,
  ): Promise<ToolResult> {
    const chatId = getChatId(call)
    const turn = await runTurn({
      chatId,
      isLiveSession: call.isLiveSession,
      signal: call.signal,
      limits: getRequestLimits(call.meta),
      assertCurrent: () => getChatId(call),
    })
    const { status, messages, more, acknowledged, unconfirmed, mayEndTurn } = turn
    const nextInstruction = buildNextInstruction(turn, call)
    return { status, chatId, messages, more, acknowledged, unconfirmed, mayEndTurn, next: nextInstruction }
  }

  return [
    defineTool({
      name: 'chat_read',
      title: "Read the owner's messages",
      description:
        "Returns the owner's unread messages at once, without waiting. Call it between the steps of long work. " +
        'With seq, it returns that one message again, or from offset the rest of a long one.',
      input: {
        seen: seenSchema,
        seq: Type.Optional(Type.Integer({ minimum: 1, description: 'A message to read again or to go on with.' })),
        offset: Type.Optional(Type.Integer({ minimum: 0, description: 'The nextOffset of the part before.' })),
      },
      annotations,
      kind: 'control',
      liveSession: false,
      run({ seen, seq, offset }, call) {
        if (offset && !seq)
          throw new BackchannelError('invalid', 'invalid_input', 'offset: needs the seq of its message')
        return handleCall(call, (caller) =>
          seq ? readMessageBySeq(dependencies, caller, seq, offset ?? 0) : readMessages(dependencies, caller, seen),
        )
      },
    }),

    defineTool({
      name: 'chat_write',
      title: 'Write to the owner',
      description:
        'Sends the owner a Markdown message: progress, a result or a question. The owner sees nothing else that you ' +
        'say. Also returns their unread messages. It does not complete the request; turn_completed does.',
      input: {
        message: Type.String({ description: 'Markdown.' }),
        seen: seenSchema,
        requestId: Type.Optional(
          Type.String({
            maxLength: 200,
            description: 'A new id for each message. A retry with the same id posts once.',
          }),
        ),
        question: Type.Optional(Type.Boolean({ description: 'True if you need an answer.' })),
        options: Type.Optional(
          Type.Array(Type.String({ pattern: '\\S', maxLength: 200 }), {
            maxItems: 12,
            description: 'Short answers to your question that the owner can tap. They may still type another.',
          }),
        ),
        files: Type.Optional(
          Type.Array(AgentFile, {
            maxItems: MAX_ATTACHMENTS,
            description: 'Files or screenshots to show: each a path, or a name with text or base64.',
          }),
        ),
      },
      annotations,
      conversation: 'opens',
      liveSession: {
        description:
          'Sends the owner files or screenshots, or a message that cannot wait for the end of your turn. Do not use ' +
          'it for your reply: the owner receives your final text. After a question, end your turn to get the answer.',
        unlistedInputs: ['seen'],
      },
      run: (reply, call) => handleCall(call, (caller) => writeMessage(dependencies, caller, reply)),
    }),

    defineTool({
      name: 'chat_await',
      title: "Wait for the owner's answer",
      description:
        'Waits for the answer to your question, when you cannot go on without it. On status "timeout", call it ' +
        'again. It never brings queued work: when you are done, call turn_completed instead.',
      input: { seen: seenSchema },
      annotations,
      kind: 'wait',
      liveSession: false,
      run: ({ seen }, call) => handleCall(call, (caller) => awaitAnswer(dependencies, caller, seen)),
    }),

    defineTool({
      name: 'turn_completed',
      title: 'Complete the request and get the next',
      description:
        "Call this instead of ending your turn, once the request is done and reported. It returns the owner's next " +
        'request, waiting for one if need be. On status "timeout", call it again unless "next" says that you may end.',
      input: { seen: seenSchema },
      annotations,
      kind: 'wait',
      liveSession: false,
      run: ({ seen }, call) => handleCall(call, (caller) => completeTurn(dependencies, caller, seen)),
    }),
  ]
}
