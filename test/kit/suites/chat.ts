import assert from 'node:assert/strict'
import { Delivery, Queue } from '../../../plugins/contracts/index.ts'
import { eventually, texts } from '../clients.ts'
import { defineContract, type Contract } from './suite.ts'

export const chatContract: Contract = defineContract('chat', {
  async 'keeps the queue private until the request is completed, then releases one message'(test) {
    const chat = await test.openChat('On it.')
    await chat.queue('first')
    await chat.queue('second')
    assert.deepEqual(texts(await chat.call('chat_read')), [])
    assert.deepEqual(texts(await chat.call('turn_completed')), ['first'])
    assert.deepEqual(await chat.queued(), ['second'])
  },

  async 'redelivers a message until the agent acknowledges it'(test) {
    const chat = await test.openChat('On it.')
    await chat.steer('hello')
    assert.deepEqual(await chat.receipts(), ['saved'])
    const [{ seq }] = (await chat.call('chat_read', { seen: 0 })).messages
    assert.equal((await chat.call('chat_read', { seen: 0 })).messages[0].repeated, true)
    assert.deepEqual(texts(await chat.call('chat_read', { seen: seq })), [])
    assert.deepEqual(await chat.receipts(), ['acknowledged'])
  },

  async 'deduplicates messages by id across a crash'(test) {
    const chat = await test.openChat()
    await chat.steer('hello', 'a')
    await test.crash()
    await chat.steer('hello', 'a')
    await chat.steer('hello', 'b')
    assert.deepEqual(await chat.texts(), ['hello', 'hello'])
  },

  async 'delivers an answer to a waiting agent immediately, without releasing the queue'(test) {
    const chat = await test.openChat('On it.')
    await chat.queue('later')
    const waiting = chat.call('chat_await')
    await eventually(async () => assert.equal((await chat.summary()).activity, 'waiting'))
    await chat.queue('the answer')
    assert.deepEqual(texts(await waiting), ['the answer'])
  },

  async 'gives each conversation its own chat'(test) {
    const chat = await test.openChat()
    const otherChat = await test.openChat()
    await chat.steer('for one')
    assert.deepEqual(texts(await otherChat.call('chat_read')), [])
  },

  async 'honours a hold across a restart'(test) {
    const chat = await test.openChat()
    ;(await test.kernel.use(Queue)).addHold(chat.chatId, { name: 'test', label: 'a test' })
    await test.restart()
    assert.equal((await chat.queue('held')).state, 'queued')
    ;(await test.kernel.use(Queue)).removeHold(chat.chatId, 'test')
    assert.deepEqual(await chat.texts(), ['held'])
  },

  async 'tells the agent to stop until the owner acts again'(test) {
    const chat = await test.openChat('On it.')
    await chat.act('chat.stop')
    assert.equal((await chat.call('turn_completed')).status, 'stopped')
    await chat.steer('go on')
    assert.deepEqual(texts(await chat.call('chat_read')), ['go on'])
  },

  async 'returns the messages of an unsent wake to the backlog'(test) {
    const chat = await test.openChat()
    await chat.steer('hello')
    const delivery = await test.kernel.use(Delivery)
    assert.deepEqual(texts(delivery.loadPromptMessages(chat.chatId, 100)), ['hello'])
    assert.deepEqual(texts(delivery.loadPromptMessages(chat.chatId, 100)), [])
    delivery.recordPromptOutcome(chat.chatId, [1], false)
    assert.deepEqual([delivery.getBacklog(chat.chatId).unsent, await chat.receipts()], [[1], ['saved']])
  },
})
