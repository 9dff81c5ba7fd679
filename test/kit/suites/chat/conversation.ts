import assert from 'node:assert/strict'
import {
  Chat,
  Conversations,
  IdentityResolvers,
  IsBoundToken,
  ToolCalled,
  type ToolCall,
} from '../../../../plugins/contracts/index.ts'
import { getTexts, type Call } from '../../clients.ts'
import type { TestKernel, TestKernelOptions } from '../../kernel.ts'
import { getPluginContext, recordCalls, type ContractTest } from '../suite.ts'

/** Returns the `ToolCall` of a new call by `conversation`. */
async function captureCall(test: TestKernel, conversation: Call): Promise<ToolCall> {
  const payloads = await recordCalls(test, ToolCalled)
  await conversation('chat_open')
  return payloads[0]!.call!
}

export const conversationCases: Record<string, ContractTest<TestKernelOptions>> = {
  async 'gives each conversation its own chat'(test) {
    const chat = await test.openChat()
    const otherChat = await test.openChat()
    await chat.steer('for one')
    assert.deepEqual(getTexts(await otherChat.call('chat_read')), [])
  },

  async 'resolves a call to its chat, and runs a request once until the request ids are reset'(test) {
    const chat = await test.openChat()
    const call = await captureCall(test, chat.call)
    const conversations = await test.kernel.use(Conversations)
    assert.deepEqual(
      [(await test.kernel.use(Chat)).idOf(call), conversations.findChatId(call)],
      [chat.chatId, chat.chatId],
    )
    let runCount = 0
    const runRequest = (): number => conversations.runOnce(call, 'a', null, () => ++runCount)
    assert.deepEqual([runRequest(), runRequest()], [1, 1])
    conversations.resetRequestIds(chat.chatId)
    assert.equal(runRequest(), 2)
  },

  async 'hands a chat off to a conversation whose own chat is unused'(test) {
    const chat = await test.openChat()
    await chat.steer('hello')
    const previousCall = await captureCall(test, chat.call)
    const nextCall = await captureCall(test, test.conversation())
    const conversations = await test.kernel.use(Conversations)
    const calls = [previousCall, nextCall]
    assert.deepEqual(
      calls.map((call) => conversations.canLeaveChat(call)),
      [false, true],
    )
    assert.deepEqual(getTexts(conversations.takeOverChat(nextCall, chat.chatId)), ['hello'])
    assert.deepEqual(
      calls.map((call) => conversations.isCurrentConversation(call, chat.chatId)),
      [false, true],
    )
  },

  async 'retires the conversation of a chat that is reset'(test) {
    const chat = await test.openChat()
    const conversations = await test.kernel.use(Conversations)
    assert.equal(conversations.hasConversation(chat.chatId), true)
    conversations.resetConversation(chat.chatId, 'Bot')
    assert.deepEqual([conversations.hasConversation(chat.chatId), (await chat.summary()).agent], [false, 'Bot'])
    assert.equal((await chat.call('chat_read')).error.code, 'handed_off')
  },

  async 'resolves an alias, and only the latest bound token'(test) {
    const chat = await test.openChat()
    const call = await captureCall(test, chat.call)
    const conversations = await test.kernel.use(Conversations)
    const ctx = await getPluginContext(test)
    ctx.add(IdentityResolvers, { name: 'bot', resolveIdentity: ({ room }) => ({ agent: 'Bot', conversationId: room }) })
    conversations.addAlias(chat.chatId, { room: 'a' })
    assert.equal(conversations.findChatId({ ...call, meta: { room: 'a' } }), chat.chatId)
    const otherChat = await test.openChat()
    for (const shouldMove of [false, true]) {
      conversations.addAlias(otherChat.chatId, { room: 'a' }, { shouldMove })
      assert.equal(conversations.findChatId({ ...call, meta: { room: 'a' } }), (shouldMove ? otherChat : chat).chatId)
    }
    conversations.removeAlias(chat.chatId, { room: 'a' })
    assert.equal(conversations.findChatId({ ...call, meta: { room: 'a' } }), otherChat.chatId)
    conversations.removeAlias(otherChat.chatId, { room: 'a' })
    assert.equal(conversations.findChatId({ ...call, meta: { room: 'a' } }), undefined)
    const tokens = [conversations.issueBoundToken(chat.chatId), conversations.issueBoundToken(chat.chatId)]
    assert.deepEqual(
      tokens.map((token) => ctx.call(IsBoundToken, { token })),
      [undefined, true],
    )
    assert.equal(conversations.findChatId({ ...call, meta: {}, boundToken: tokens[1] }), chat.chatId)
  },

  async 'identifies a conversation by an issued handle or by its meta, until it is retired'(test) {
    const chat = await test.openChat()
    const { meta } = await captureCall(test, chat.call)
    const conversations = await test.kernel.use(Conversations)
    const handle = conversations.issueHandle(chat.chatId)
    const findChatIds = () =>
      [{ handle, meta: {} }, { meta }, { handle: 'unknown', meta }].map((identity) =>
        conversations.findChatIdByIdentity(identity),
      )
    assert.deepEqual(findChatIds(), [chat.chatId, chat.chatId, undefined])
    assert.deepEqual(conversations.findChatIdsByMeta([{}, meta]), [undefined, chat.chatId])
    assert.equal((await test.conversation()('chat_open', { handle })).chatId, chat.chatId)
    conversations.resetConversation(chat.chatId, 'Bot')
    assert.deepEqual(findChatIds(), [undefined, undefined, undefined])
    assert.deepEqual(conversations.findChatIdsByMeta([meta]), [undefined])
  },
}
