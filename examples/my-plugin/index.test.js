import assert from 'node:assert/strict'
import { test } from 'node:test'
import { startTestKernel } from 'backchannel/testing'
import plugin from './index.js'

await test('counts the words that the agent writes, across a restart, until a reset', async (t) => {
  const service = await startTestKernel({
    plugins: [plugin],
    config: { pluginConfig: { 'my-plugin': { budget: 10 } } },
  })
  t.after(service.close)

  const chat = await service.openChat('Three whole words.')
  await chat.steer("The owner's words are free.")
  await service.restart()
  assert.equal((await chat.call('my_plugin_words_left')).left, 7)
  assert.equal((await chat.call('my_plugin_words_left', { draft: 'Two more.' })).left, 5)

  const { cursor } = await service.act('events.poll', { after: 0 })
  assert.deepEqual(await chat.act('my-plugin.reset'), { wordCount: 3 })
  assert.equal((await chat.call('my_plugin_words_left')).left, 10)
  const { events } = await service.act('events.poll', { after: cursor })
  assert.partialDeepStrictEqual(events, [{ type: 'my-plugin.cleared', data: { chatId: chat.chatId, wordCount: 3 } }])
})
