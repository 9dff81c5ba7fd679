import assert from 'node:assert/strict'
import {
  Chat,
  ChatChanged,
  ChatDeleted,
  ChatDetails,
  ChatProjects,
  ChatPublished,
  MessageAdded,
  OwnerSending,
  PlanDirectory,
  ProjectChanged,
  SummaryContributors,
} from '../../../../plugins/contracts/index.ts'
import type { TestKernelOptions } from '../../kernel.ts'
import { getPluginContext, recordCalls, type ContractTest } from '../suite.ts'

export const transcriptCases: Record<string, ContractTest<TestKernelOptions>> = {
  async 'deduplicates messages by id across a crash'(test) {
    const chat = await test.openChat()
    await chat.steer('hello', 'a')
    await test.crash()
    await chat.steer('hello', 'a')
    await chat.steer('hello', 'b')
    assert.deepEqual(await chat.texts(), ['hello', 'hello'])
  },

  async 'posts and lists entries, with their kind and data'(test) {
    const { chatId } = await test.openChat()
    const chat = await test.kernel.use(Chat)
    const addedEvents = await recordCalls(test, MessageAdded)
    chat.send({ chatId, id: 'a', text: 'Lint it', mode: 'steer' })
    chat.postEntry(chatId, { role: 'agent', text: 'Linted', kind: 'lint', data: { errorCount: 0 } })
    assert.deepEqual(chat.listIds(), [chatId])
    assert.deepEqual([chat.has(chatId), chat.has('missing')], [true, false])
    chat.assertExists(chatId)
    assert.throws(() => chat.assertExists('missing'), { code: 'unknown_chat' })
    assert.equal(chat.summary(chatId).lastSeq, 2)
    assert.deepEqual(
      addedEvents.map(({ message }) => message.text),
      ['Lint it', 'Linted'],
    )
    assert.deepEqual(
      chat.listMessagesAfter(chatId, 1).map(({ kind, data }) => [kind, data]),
      [['lint', { errorCount: 0 }]],
    )
    assert.equal(chat.findMessage(chatId, 1)?.text, 'Lint it')
    assert.equal(chat.lastReply(chatId)?.text, 'Linted')
  },

  async 'accepts a suggested title only before the first owner message'(test) {
    const [emptyChat, usedChat] = [await test.openChat(), await test.openChat()]
    await usedChat.steer('Request')
    const chat = await test.kernel.use(Chat)
    for (const { chatId } of [emptyChat, usedChat]) chat.suggestTitle(chatId, 'Suggestion')
    assert.deepEqual([(await emptyChat.summary()).title, (await usedChat.summary()).title], ['Suggestion', 'Request'])
  },

  async 'emits ChatChanged for a change, and only ChatPublished for a refresh'(test) {
    const chat = await test.openChat()
    await test.clock.pass(0)
    const changedEvents = await recordCalls(test, ChatChanged)
    const publishedEvents = await recordCalls(test, ChatPublished)
    ;(await test.kernel.use(Chat)).refresh(chat.chatId)
    await test.clock.pass(0)
    assert.deepEqual([changedEvents.length, publishedEvents.length], [0, 1])
    await chat.act('chat.rename', { title: 'Renamed' })
    await test.clock.pass(0)
    assert.deepEqual([changedEvents.at(-1)?.title, publishedEvents.at(-1)?.title], ['Renamed', 'Renamed'])
  },

  async 'includes the details and summary fields of other plugins'(test) {
    const chat = await test.openChat()
    const ctx = await getPluginContext(test)
    ctx.add(ChatDetails, { name: 'weather', of: () => 'rain' })
    ctx.add(SummaryContributors, { name: 'review', getContribution: () => ({ status: 'needs_owner' }) })
    const { chat: summary, details } = await chat.act('chat.view')
    assert.deepEqual([details.weather, summary.needsOwner], ['rain', true])
  },

  async 'lets a plugin rewrite an owner message, or answer it as a command'(test) {
    const chat = await test.openChat()
    const ctx = await getPluginContext(test)
    ctx.on(OwnerSending, ({ text }) => (text === '/ping' ? { reply: 'pong' } : { text: text.toUpperCase() }))
    assert.equal((await chat.steer('/ping')).reply, 'pong')
    await chat.steer('hello')
    assert.deepEqual(await chat.texts(), ['HELLO'])
  },

  async 'attaches an uploaded file to a message'(test) {
    const chat = await test.openChat()
    const { id } = await chat.upload('notes.txt', 'Notes')
    await chat.act('chat.send', { id: 'a', text: 'See this', attachmentIds: [id] })
    assert.equal((await chat.messages())[0]?.attachments?.[0]?.name, 'notes.txt')
  },

  async 'keeps the directory that a plugin gives a new chat until its project changes'(test) {
    const [ctx, chatProjects] = [await getPluginContext(test), await test.kernel.use(ChatProjects)]
    const directory = test.home
    await test.act('project.add', { name: 'site', directory })
    const apply = (chatId: string): void => chatProjects.setDirectory(chatId, '/worktree')
    ctx.on(PlanDirectory, () => ({ plan: Promise.resolve({ apply, waitUntilCreated: async () => {} }) }))
    const { chatId } = await test.act('chat.create', { project: 'site' })
    assert.deepEqual(chatProjects.getProject(chatId), { name: 'site', directory: '/worktree' })
    await test.act('chat.setProject', { chatId })
    await test.act('chat.setProject', { chatId, project: 'site' })
    assert.deepEqual(chatProjects.getProject(chatId), { name: 'site', directory })
  },

  async 'reports the creation, project change and deletion of a chat'(test) {
    const projectChanges = await recordCalls(test, ProjectChanged)
    const deletions = await recordCalls(test, ChatDeleted)
    const { chatId, continuationToken } = await test.act('chat.create')
    assert.ok(continuationToken, 'chat.create must return the result of ConnectAgent')
    await test.act('project.add', { name: 'site', directory: import.meta.dirname })
    await test.act('chat.setProject', { chatId, project: 'site' })
    await test.act('chat.delete', { chatId })
    assert.deepEqual(
      [...projectChanges, ...deletions].map((payload) => payload.chatId),
      [chatId, chatId],
    )
    assert.deepEqual((await test.act('chat.list')).chats, [])
  },

  async 'pins, archives and marks a chat read'(test) {
    const chat = await test.openChat('On it.')
    await chat.act('chat.markRead', { seq: 1 })
    await chat.act('chat.pin', { pinned: true })
    const { unread, pinned } = await chat.summary()
    await chat.act('chat.archive', { archived: true })
    assert.deepEqual([unread, pinned, (await chat.summary()).archived], [false, true, true])
  },
}
