import { expect, it } from 'vitest'
import { getTexts } from '../../support/clients.js'
import { startService, startWorkingChat } from '../../support/service.js'
import { createWorkToolPlugin } from '../../support/work-tool.js'

const issueToken = async (chat) => ({ continuationToken: (await chat.act('chat.handoff')).continuationToken })

it('moves a chat from ChatGPT to Codex and back, retiring each in turn', async () => {
  const { service, chat } = await startWorkingChat({ plugins: [createWorkToolPlugin()] })
  const callAsChatGpt = chat.call
  const callAsCodex = service.conversation({ threadId: 't' })
  await callAsChatGpt('chat_write', { message: 'First.', requestId: '1' })
  const { result: waitResult } = await chat.listen('turn_completed')

  expect(await callAsCodex('continue_task', await issueToken(chat))).toMatchObject({
    chatId: chat.chatId,
    lastReply: 'First.',
  })
  expect(await waitResult).toMatchObject({ status: 'cancelled', notice: expect.stringContaining('moved') })
  expect(await chat.summary()).toMatchObject({ activity: 'working', agent: 'Codex', generation: 1 })
  for (const tool of ['chat_open', 'chat_read', 'goal_read', 'build'])
    expect((await callAsChatGpt(tool)).error.code).toBe('handed_off')
  await callAsCodex('chat_write', { message: 'First.', requestId: '1' })

  await callAsChatGpt('continue_task', await issueToken(chat))
  expect((await callAsCodex('chat_read')).error.code).toBe('handed_off')
  await chat.steer('welcome back')
  expect(getTexts(await callAsChatGpt('chat_read'))).toEqual(['welcome back'])
  expect(getTexts(await chat.act('chat.messages'))).toEqual(['On it.', 'First.', 'First.', 'welcome back'])
})

it("gives the new conversation the rollout and the owner's messages since the last completion, but not the queue", async () => {
  const { service, chat } = await startWorkingChat()
  await chat.steer('done long ago')
  await chat.call('chat_read')
  await chat.listen('turn_completed')
  const longText = 'long '.repeat(1999)
  for (const text of [longText, 'acknowledged', 'delivered']) {
    await chat.steer(text)
    await chat.call('chat_write', { message: 'Noted.' })
  }
  await chat.steer('unread')
  await chat.queue('secret')
  await chat.call('rollout_update', { requestId: 'r', status: 'Halfway', progress: '', nextSteps: '' })

  const handoffResult = await service.conversation({})('continue_task', await issueToken(chat))
  expect(handoffResult).toMatchObject({
    handle: expect.any(String),
    rollout: { status: 'Halfway' },
    goal: { status: 'none' },
  })
  expect(getTexts(handoffResult)).toEqual(['acknowledged', 'delivered', 'unread'])
  expect(handoffResult.next).toContain('listed under "acknowledged"')
  expect(handoffResult.acknowledged).toMatchObject([{ seq: 3 }])
  expect(JSON.stringify(handoffResult)).not.toMatch(/secret|long ago/)
  expect(getTexts(await service.conversation({})('chat_read', { handle: handoffResult.handle, seq: 3 }))).toEqual([
    longText,
  ])
})

it('includes an open question in the handoff', async () => {
  const { service, chat } = await startWorkingChat()
  await chat.call('chat_write', { message: 'A or B?', options: ['A', 'B'] })
  await chat.call('chat_write', { message: 'Meanwhile, tidied up.' })
  const { openQuestion } = await service.conversation()('continue_task', await issueToken(chat))
  expect(openQuestion).toEqual({ text: 'A or B?', options: ['A', 'B'] })
})

it('rejects a used, replaced or unknown token without changing the chat', async () => {
  const { service, chat } = await startWorkingChat()
  const replacedToken = await issueToken(chat)
  const token = await issueToken(chat)
  const claims = await Promise.all(
    [0, 1].map((index) => service.conversation({ threadId: `t${index}` })('continue_task', token)),
  )
  expect(claims.filter(({ error }) => error)).toMatchObject([{ error: { code: 'invalid_token' } }])
  const callAsWinner = service.conversation({ threadId: `t${claims.findIndex(({ error }) => !error)}` })

  for (const invalidToken of [replacedToken, token, { continuationToken: 'f'.repeat(32) }]) {
    expect((await service.conversation()('continue_task', invalidToken)).error.code).toBe('invalid_token')
  }
  expect((await callAsWinner('continue_task', token)).chatId).toBe(chat.chatId)
  expect((await callAsWinner('continue_task', await issueToken(chat))).error.code).toBe('already_attached')
  expect((await service.act('chat.list')).chats).toMatchObject([{ generation: 1 }])
})

it('moves a conversation whose own chat is empty, but not one that the owner has written to', async () => {
  const service = await startService()
  const { chatId, prompt, continuationToken } = await service.act('chat.create', { title: 'Planned' })
  expect(prompt).toMatch(new RegExp(`^[^\\n]*continue_task[^\\n]*${continuationToken}[^\\n]*$`))
  await service.chatWith(chatId).queue('start here')
  const busyChat = await service.openChat('Busy.')
  const emptyChat = await service.openChat()
  await busyChat.send('/goal set Stay here')

  expect((await busyChat.call('continue_task', { continuationToken })).error.code).toBe('has_own_chat')
  expect(getTexts(await emptyChat.call('continue_task', { continuationToken }))).toEqual(['start here'])
  expect((await service.act('chat.list')).chats.map(({ title }) => title).sort()).toEqual(['Planned', 'Stay here'])
})

it('lifts a Stop only with a token that was issued after it', async () => {
  const { service, chat } = await startWorkingChat()
  const earlierToken = await issueToken(chat)
  await chat.act('chat.stop')
  expect((await service.conversation()('continue_task', earlierToken)).notice).toContain('Stop')
  expect((await service.conversation()('continue_task', await issueToken(chat))).notice).toBeUndefined()
})
