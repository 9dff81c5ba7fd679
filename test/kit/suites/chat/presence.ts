import assert from 'node:assert/strict'
import { Presence } from '../../../../plugins/contracts/index.ts'
import type { TestKernelOptions } from '../../kernel.ts'
import { type ContractTest } from '../suite.ts'

const HOUR_MS = 3_600_000

export const presenceCases: Record<string, ContractTest<TestKernelOptions>> = {
  async 'keeps an agent online for as long as it is marked present'(test) {
    const chat = await test.openChat()
    const endPresence = (await test.kernel.use(Presence)).markAgentPresent(chat.chatId)
    await test.clock.pass(HOUR_MS)
    assert.equal((await chat.summary()).presence, 'online')
    endPresence()
    await test.clock.pass(HOUR_MS)
    assert.equal((await chat.summary()).presence, 'offline')
  },

  async 'shows an agent as working from a native tool call until it exits'(test) {
    const chat = await test.openChat()
    const presence = await test.kernel.use(Presence)
    presence.recordNativeToolCall(chat.chatId)
    const { status, lastSeenAt } = await chat.summary()
    assert.equal(status, 'working')
    assert.deepEqual(presence.listLastCalls(), [{ agent: '', at: lastSeenAt }])
    presence.markAgentExited(chat.chatId)
    assert.equal((await chat.summary()).status, 'not_listening')
  },
}
