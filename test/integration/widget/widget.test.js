import { expect, it } from 'vitest'
import { getTexts } from '../../support/clients.js'
import { startService } from '../../support/service.js'
import { WIDGET_HOST } from '../../support/apps-client.js'

async function startWidget() {
  const service = await startService()
  const client = await service.connectMcp(WIDGET_HOST)
  const _meta = { 'openai/session': 's' }
  const openResult = await client.callTool({ name: 'chat_open', arguments: {}, _meta })
  const chat = service.chatWith(openResult.structuredContent.chatId, service.conversation(_meta))
  const callWidget = (action, input = {}, key = openResult._meta.widgetKey) =>
    client.callTool({ name: 'widget_call', arguments: { key, action, input }, _meta })
  const getErrorCode = async (...args) => (await callWidget(...args)).structuredContent.error?.code
  return { service, client, openResult, chat, callWidget, getErrorCode }
}

it('is mounted by the two tools that attach a conversation to a chat, and shows the model neither its key nor the queue', async () => {
  const { client, openResult, chat, callWidget } = await startWidget()
  const { tools } = await client.listTools()
  expect(tools.filter(({ _meta }) => _meta.ui).map(({ name, _meta }) => [name, _meta.ui])).toEqual([
    ['chat_open', { resourceUri: expect.stringMatching(/^ui:\/\/backchannel\/chat-\w+\.html$/) }],
    ['continue_task', { resourceUri: expect.stringMatching(/^ui:\/\/backchannel\/chat-\w+\.html$/) }],
    ['widget_call', { visibility: ['app'] }],
  ])
  await chat.call('chat_write', { message: 'On it.' })
  await chat.queue('secret', 'a')
  const results = [
    openResult,
    await callWidget('chat.view'),
    await callWidget('queue.edit', { id: 'a', text: 'x', expectedRevision: 7 }),
  ]
  expect(results[1]._meta.output.queue).toMatchObject([{ preview: 'secret' }])
  const modelVisibleText = JSON.stringify(results.map(({ content, structuredContent }) => [content, structuredContent]))
  for (const secret of ['secret', openResult._meta.widgetKey.split('.')[2]])
    expect(modelVisibleText).not.toContain(secret)
})

it('is shown, with a working key, to a conversation that takes the chat over', async () => {
  const { client, chat, callWidget } = await startWidget()
  const { continuationToken } = await chat.act('chat.handoff')
  const { _meta } = await client.callTool({ name: 'continue_task', arguments: { continuationToken } })
  await callWidget('chat.send', { id: 'a', text: 'hello', mode: 'steer' }, _meta.widgetKey)
  expect(await chat.texts()).toContain('hello')
})

it('can call only widget actions on its own chat, and counts as neither presence nor work', async () => {
  const { service, openResult, chat, getErrorCode } = await startWidget()
  const otherChat = await service.openChat()
  for (const action of [
    'chat.list',
    'project.listDirectories',
    'settings.get',
    'agent.connection',
    'chat.handoff',
    'chat.delete',
  ])
    expect(await getErrorCode(action)).toBe('not_for_widget')
  expect(await getErrorCode('chat.view', { chatId: otherChat.chatId })).toBe('not_for_widget')
  expect(await getErrorCode('chat.view', {}, openResult._meta.widgetKey.replace(chat.chatId, otherChat.chatId))).toBe(
    'invalid_key',
  )
  service.clock.advance(400_000)
  expect(await getErrorCode('chat.view')).toBeUndefined()
  expect(await chat.summary()).toMatchObject({ presence: 'offline', activity: 'idle', calls: 0 })
})

it('lets two widgets of one chat wait concurrently, each until a change or its own next call', async () => {
  const { client, openResult, chat } = await startWidget()
  const callAsWidget = async (widget, action, input = {}) =>
    (
      await client.callTool({
        name: 'widget_call',
        arguments: { key: openResult._meta.widgetKey, widget, action, input },
      })
    )._meta.output
  const { version } = await callAsWidget('a', 'wait')
  const completedWaits = []
  const waits = ['a', 'b'].map((widget) =>
    callAsWidget(widget, 'wait', { after: version }).then((output) =>
      completedWaits.push([widget, output.version > version]),
    ),
  )
  async function interruptFirstWait() {
    await callAsWidget('a', 'chat.view')
    return completedWaits
  }
  await expect.poll(interruptFirstWait).toEqual([['a', false]])
  await chat.steer('update')
  await Promise.all(waits)
  expect(completedWaits.at(-1)).toEqual(['b', true])
})

it('is read-only once its conversation is retired', async () => {
  const { service, chat, getErrorCode } = await startWidget()
  await service.conversation()('continue_task', {
    continuationToken: (await chat.act('chat.handoff')).continuationToken,
  })
  expect([await getErrorCode('chat.view'), await getErrorCode('chat.send', { id: 'a', text: 'hello' })]).toEqual([
    undefined,
    'handed_off',
  ])
  expect(getTexts(await chat.act('chat.messages'))).toEqual([])
})

it('restores a trashed message, and sends with replyToSeq', async () => {
  const { chat, callWidget, getErrorCode } = await startWidget()
  await chat.call('chat_write', { message: 'Deploy?', options: ['Yes'] })
  await callWidget('chat.send', { id: 'a', text: 'later', mode: 'queue', replyToSeq: null })
  for (const action of ['queue.remove', 'queue.restore'])
    expect(await getErrorCode(action, { id: 'a' })).toBeUndefined()
  expect((await callWidget('chat.view'))._meta.output.queue).toMatchObject([{ preview: 'later' }])
  expect(await getErrorCode('chat.send', { id: 'b', text: 'Yes', replyToSeq: 1 })).toBeUndefined()
  expect(await getErrorCode('chat.send', { id: 'c', text: 'No', replyToSeq: 1 })).toBe('question_closed')
})
