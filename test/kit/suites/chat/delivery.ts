import assert from 'node:assert/strict'
import {
  CanEndTurn,
  Delivery,
  InterruptRequested,
  TakeAgentNotice,
  TurnCompleting,
} from '../../../../plugins/contracts/index.ts'
import { waitUntil, getTexts } from '../../clients.ts'
import type { TestKernelOptions } from '../../kernel.ts'
import { getPluginContext, type ContractTest } from '../suite.ts'

export const deliveryCases: Record<string, ContractTest<TestKernelOptions>> = {
  async 'redelivers a message until the agent acknowledges it'(test) {
    const chat = await test.openChat('On it.')
    await chat.steer('hello')
    assert.deepEqual(await chat.receipts(), ['saved'])
    const [{ seq }] = (await chat.call('chat_read', { seen: 0 })).messages
    assert.equal((await chat.call('chat_read', { seen: 0 })).messages[0].repeated, true)
    assert.deepEqual(getTexts(await chat.call('chat_read', { seen: seq })), [])
    assert.deepEqual(await chat.receipts(), ['acknowledged'])
  },

  async 'delivers an answer to a waiting agent immediately, without releasing the queue'(test) {
    const chat = await test.openChat('On it.')
    await chat.queue('later')
    const pendingWait = chat.call('chat_await')
    await waitUntil(async () => assert.equal((await chat.summary()).activity, 'waiting'))
    await chat.queue('the answer')
    assert.deepEqual(getTexts(await pendingWait), ['the answer'])
  },

  async 'returns the messages of an unsent wake to the backlog'(test) {
    const chat = await test.openChat()
    await chat.steer('hello')
    const delivery = await test.kernel.use(Delivery)
    assert.deepEqual(getTexts(delivery.loadPromptMessages(chat.chatId, 100)), ['hello'])
    assert.deepEqual(getTexts(delivery.loadPromptMessages(chat.chatId, 100)), [])
    delivery.recordPromptOutcome(chat.chatId, [1], false)
    assert.deepEqual([delivery.getBacklog(chat.chatId).unsent, await chat.receipts()], [[1], ['saved']])
  },

  async 'acknowledges only the named messages of a prompt'(test) {
    const chat = await test.openChat()
    await chat.steer('first')
    await chat.steer('second')
    const delivery = await test.kernel.use(Delivery)
    delivery.loadPromptMessages(chat.chatId, 100)
    delivery.recordPromptOutcome(chat.chatId, [1, 2], true)
    delivery.acknowledgeMessages(chat.chatId, [1])
    assert.deepEqual(await chat.receipts(), ['acknowledged', 'delivered'])
  },

  async 'reports a message in mode interrupt, and delivers it as a steer'(test) {
    const chat = await test.openChat('On it.')
    const ctx = await getPluginContext(test)
    const requests: unknown[] = []
    ctx.on(InterruptRequested, (request) => void requests.push(request))
    await chat.act('chat.send', { id: 'urgent', text: 'urgent', mode: 'interrupt' })
    assert.deepEqual([requests, await chat.receipts()], [[{ chatId: chat.chatId }], ['saved']])
  },

  async 'includes a requeued message in the next prompt'(test) {
    const chat = await test.openChat()
    await chat.steer('hello')
    const delivery = await test.kernel.use(Delivery)
    delivery.loadPromptMessages(chat.chatId, 100)
    delivery.recordPromptOutcome(chat.chatId, [1], true)
    assert.deepEqual(delivery.getBacklog(chat.chatId).sent, [1])
    delivery.requeueMessages(chat.chatId, [1])
    assert.deepEqual(getTexts(delivery.loadPromptMessages(chat.chatId, 100)), ['hello'])
  },

  async "returns a plugin's notice, and its rejection of a completion"(test) {
    const chat = await test.openChat('On it.')
    const ctx = await getPluginContext(test)
    ctx.on(TakeAgentNotice, () => ({ status: 'review_ready', next: 'Read the review.' }))
    ctx.on(TurnCompleting, () => ({ status: 'tests_failing', next: 'Fix the tests.', shouldWait: false }))
    assert.equal((await chat.call('chat_read')).status, 'review_ready')
    assert.equal((await chat.call('turn_completed')).status, 'tests_failing')
    assert.equal((await chat.summary()).activity, 'working')
  },

  async 'lets a waiting agent end its turn if a plugin can restart it'(test) {
    const chat = await test.openChat()
    const ctx = await getPluginContext(test)
    const getInstructionAfterTimeout = async (): Promise<string> => {
      const pendingWait = chat.call('turn_completed')
      await waitUntil(async () => assert.ok((await chat.summary()).listening))
      await test.clock.pass(60_000)
      return (await pendingWait).next
    }
    const instructionToKeepWaiting = await getInstructionAfterTimeout()
    ctx.on(CanEndTurn, () => true)
    assert.notEqual(await getInstructionAfterTimeout(), instructionToKeepWaiting)
  },
}
