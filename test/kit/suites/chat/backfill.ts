import assert from 'node:assert/strict'
import { Backfill, GetReservationName, MessageAdded } from '../../../../plugins/contracts/index.ts'
import type { TestKernelOptions } from '../../kernel.ts'
import { getPluginContext, recordCalls, type ContractTest } from '../suite.ts'

export const backfillCases: Record<string, ContractTest<TestKernelOptions>> = {
  async 'finds a backfilled chat by its source key, and records its deletion'(test) {
    const backfill = await test.kernel.use(Backfill)
    const chatId = backfill.createChat({ sourceKey: 'a', createdAt: 1 })
    assert.deepEqual([backfill.findChatId('a'), backfill.isChatDeleted('a')], [chatId, false])
    await test.act('chat.delete', { chatId })
    assert.deepEqual([backfill.findChatId('a'), backfill.isChatDeleted('a')], [undefined, true])
  },

  async 'backfills messages and state without calling MessageAdded'(test) {
    const backfill = await test.kernel.use(Backfill)
    const addedEvents = await recordCalls(test, MessageAdded)
    const chat = test.chatWith(backfill.createChat({ sourceKey: 'a', createdAt: 1 }))
    backfill.appendMessage(chat.chatId, { id: 'a', role: 'user', text: 'a', at: 1 })
    for (const id of ['b', 'c']) backfill.enqueueMessage(chat.chatId, { id, text: id })
    backfill.syncMessage(chat.chatId, { id: 'b', role: 'user', text: 'b', at: 2 })
    backfill.retractMessages(chat.chatId, ['a'], 'Retracted')
    backfill.setState(chat.chatId, { isStopped: true })
    assert.deepEqual(
      (await chat.messages()).map(({ role }) => role),
      ['warning', 'user'],
    )
    assert.deepEqual([await chat.queued(), (await chat.summary()).stopped, addedEvents], [['c'], true, []])
  },

  async 'attaches a reserved conversation at its first call'(test) {
    const backfill = await test.kernel.use(Backfill)
    const chatId = backfill.createChat({ sourceKey: 'a', createdAt: 1 })
    backfill.reserveConversation(chatId, 'reserved')
    ;(await getPluginContext(test)).on(GetReservationName, () => 'reserved')
    assert.equal((await test.openChat()).chatId, chatId)
  },
}
