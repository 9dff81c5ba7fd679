import { hash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, it } from 'vitest'
import { packageRoot } from '../../../plugins/lib/package.ts'
import { startService } from '../../support/service.js'

async function startWidget() {
  const service = await startService()
  const client = await service.connectMcp()
  const _meta = { 'openai/session': 'widget' }
  const openResult = await client.callTool({ name: 'chat_open', arguments: {}, _meta })
  const chat = service.chatWith(openResult.structuredContent.chatId, service.conversation(_meta))
  const callWidget = (action, input = {}, widget = 'a') =>
    client.callTool({ name: 'widget_call', arguments: { key: openResult._meta.widgetKey, widget, action, input } })
  return { service, client, chat, callWidget }
}

it('lists a resource URI with the content hash, and still serves the URIs of earlier builds', async () => {
  const { client } = await startWidget()
  const html = readFileSync(join(packageRoot, 'dist/widget/index.html'), 'utf8')
  const uri = `ui://backchannel/chat-${hash('sha256', html).slice(0, 16)}.html`
  expect((await client.listResources()).resources.map((resource) => resource.uri)).toEqual([uri])
  const { tools } = await client.listTools()
  expect(tools.find(({ name }) => name === 'chat_open')._meta['openai/outputTemplate']).toBe(uri)
  for (const requestedUri of [uri, 'ui://backchannel/chat.html', 'ui://backchannel/chat-0123456789abcdef.html']) {
    const [content] = (await client.readResource({ uri: requestedUri })).contents
    expect([content.uri, content.text === html]).toEqual([requestedUri, true])
  }
  await expect(client.readResource({ uri: 'ui://backchannel/chat/other' })).rejects.toThrow('no such resource')
})

it('refreshes all widgets together about once a second while their chat changes constantly', async () => {
  const { service, chat, callWidget } = await startWidget()
  let refreshCount = 0
  let isRunning = true
  async function runWidget(widget) {
    let version = 0
    while (isRunning) {
      const { output } = (await callWidget('wait', { after: version }, widget))._meta
      version = output.version
      refreshCount++
    }
  }
  const widgets = ['a', 'b', 'c'].map(runWidget)
  // 60 changes in 15 s.
  for (let index = 0; index < 60; index++) {
    await chat.call('chat_write', { message: `Step ${index}` })
    service.clock.advance(250)
    await sleep(2)
  }
  expect(refreshCount).toBeGreaterThan(10)
  expect(refreshCount).toBeLessThanOrEqual(10 + 15)
  isRunning = false
  await Promise.all([...widgets, service.clock.pass(60_000)])
})

it('splits a transcript page that would exceed the 10 MiB limit of the tunnel', async () => {
  const { chat, callWidget } = await startWidget()
  // JSON escapes each of these characters as six bytes.
  for (let index = 0; index < 3; index++) await chat.call('chat_write', { message: '\u001b'.repeat(600_000) })
  const view = await callWidget('chat.view')
  expect(JSON.stringify(view).length).toBeLessThan(10 * 2 ** 20)
  expect(view._meta.output.messages.map(({ seq }) => seq)).toEqual([2, 3])
  expect((await callWidget('chat.messages', { before: 2 }))._meta.output.messages).toHaveLength(1)
})
