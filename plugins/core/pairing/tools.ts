import { BackchannelError, Type } from '../../../kernel/index.ts'
import {
  HandoffContextProviders,
  defineTool,
  type AgentTool,
  type ToolCall,
  type ToolResult,
} from '../../contracts/index.ts'
import { saveLink, type PairingDependencies } from './links.ts'
import type { LinkRow } from './store.ts'
import { hashSecret, type Token } from './tokens.ts'
import { PAIRED_INSTRUCTION, VERIFICATION_ERRORS, type VerificationErrorCode } from './prompts.ts'

const annotations = { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: false }

function takeOverChat(
  { ctx, conversations, pendingHandoffs }: PairingDependencies,
  call: ToolCall,
  chatId: string,
): ToolResult {
  const { next, ...result } = conversations.takeOverChat(call, chatId)
  pendingHandoffs.remove(chatId)
  const instructions: unknown[] = []
  for (const contextProvider of ctx.all(HandoffContextProviders)) {
    try {
      result[contextProvider.name] = contextProvider.getContext(chatId)
      instructions.push(contextProvider.getInstruction?.(chatId))
    } catch (err) {
      ctx.log.error({ err, chatId, provider: contextProvider.name }, 'a handoff context provider failed')
    }
  }
  return { ...result, next: [...instructions, next].filter(Boolean).join(' ') }
}

export function createContinueTool(dependencies: PairingDependencies): AgentTool {
  const { db, queue, conversations, tokens } = dependencies

  /** A used token stays valid for the conversation that used it, which may retry after a lost response. */
  function requireUsableToken(token: Token | undefined, call: ToolCall): Token {
    const isAttached = !!token && conversations.isCurrentConversation(call, token.chatId)
    if (!token || (token.isUsed && !isAttached)) {
      const message =
        'That token is used, replaced or not from this Backchannel. Ask the owner for a new line to paste.'
      throw new BackchannelError('not_found', 'invalid_token', message)
    }
    if (isAttached && !token.isUsed) {
      const message =
        'This conversation already has that chat; the token is meant for another. Carry on with chat_read.'
      throw new BackchannelError('conflict', 'already_attached', message)
    }
    return token
  }

  return defineTool({
    name: 'continue_task',
    title: 'Take over a chat',
    description:
      'Takes over an existing chat, when the owner gives you a continuation token. Call it instead of chat_open. ' +
      'Returns the working rules, the goal, the latest rollout and the owner\'s open messages; those marked "earlier" ' +
      'went to your predecessor, which may have dealt with them.',
    input: { continuationToken: Type.String({ maxLength: 200 }) },
    annotations,
    kind: 'control',
    conversation: 'joins',
    liveSession: false,
    run: ({ continuationToken }, call) =>
      db.write(() => {
        const { chatId, isUsed, liftsStop } = requireUsableToken(tokens.find(continuationToken), call)
        if (liftsStop && !isUsed) queue.assignWork(chatId)
        tokens.markUsed(chatId)
        return takeOverChat(dependencies, call, chatId)
      }),
  })
}

export function createVerifyTool(dependencies: PairingDependencies): AgentTool {
  const { db, clock, chat, conversations, links } = dependencies

  function getVerificationError(
    { chatId, link, generation, mayTakeOver, expiresAt }: LinkRow,
    call: ToolCall,
  ): VerificationErrorCode | undefined {
    const isAttached = conversations.isCurrentConversation(call, chatId)
    if (generation !== chat.summary(chatId).generation) return 'invalid_reference'
    // The verified conversation may retry after a lost response.
    if (link.state === 'verified') return isAttached ? undefined : 'invalid_reference'
    if (clock.now() >= expiresAt!) return 'reference_expired'
    return isAttached || (mayTakeOver && conversations.canLeaveChat(call)) ? undefined : 'foreign_conversation'
  }

  function verifyReference(reference: string, call: ToolCall): ToolResult | VerificationErrorCode {
    const row = links.findByDigest(hashSecret(reference))
    if (!row) return 'invalid_reference'
    const { chatId, link } = row
    const errorCode = getVerificationError(row, call)
    if (errorCode) {
      const ownerMessage = VERIFICATION_ERRORS[errorCode].ownerMessage
      if (ownerMessage) saveLink(dependencies, { ...row, link: { ...link, problem: ownerMessage } })
      return errorCode
    }
    const result = row.mayTakeOver
      ? takeOverChat(dependencies, call, chatId)
      : { status: 'ok', chatId, next: PAIRED_INSTRUCTION }
    const { generation } = chat.summary(chatId)
    saveLink(dependencies, {
      ...row,
      generation,
      link: { ...link, state: 'verified', problem: undefined, earlierAddress: undefined },
    })
    return { verified: true, ...result }
  }

  return defineTool({
    name: 'automation_verify_pairing',
    title: 'Prove which conversation this is',
    description:
      'Lets Backchannel prompt this conversation from now on. Call it only when a prompt gives you a reference.',
    input: { reference: Type.String({ maxLength: 200 }) },
    annotations,
    kind: 'control',
    conversation: 'joins',
    liveSession: false,
    async run({ reference }, call) {
      // The error is stored for the owner, so it is thrown only after the transaction commits.
      const result = await db.write(() => verifyReference(reference, call))
      if (typeof result === 'string')
        throw new BackchannelError('conflict', result, VERIFICATION_ERRORS[result].agentMessage)
      return result
    },
  })
}
