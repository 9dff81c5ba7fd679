import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { definePlugin } from '../../../kernel/index.ts'
import { Db, Usage } from '../../../plugins/contracts/index.ts'
import { startService } from '../../support/service.js'

const SAVE_DELAY_MS = 1000

async function startUsageChat() {
  const services = {}
  const probe = definePlugin({
    name: 'probe',
    needs: { usage: Usage, db: Db },
    setup: (_, dependencies) => void Object.assign(services, dependencies),
  })
  const service = await startService({ plugins: [probe] })
  const chat = await service.openChat()
  const recordUsage = (increment, agent = 'codex') => services.usage.recordUsage(chat.chatId, agent, increment)
  const countRows = (table) => services.db.prepare(`SELECT count(*) AS count FROM ${table}`).get().count
  return { service, services, chat, recordUsage, countRows }
}

it('adds up tokens, keeps the latest context, and has a cost only once one is reported', async () => {
  const { service, chat, recordUsage } = await startUsageChat()
  expect(await chat.act('usage.get')).toEqual({ inputTokens: 0, outputTokens: 0 })
  expect((await chat.act('chat.view')).details.usage).toBeUndefined()
  recordUsage({ inputTokens: 100, outputTokens: 10, context: { usedTokens: 110, maxTokens: 1000 } })
  await service.clock.pass(SAVE_DELAY_MS)
  recordUsage({ context: { usedTokens: 50, maxTokens: 1000 } })
  recordUsage({ inputTokens: 20 })
  const expected = { inputTokens: 120, outputTokens: 10, agent: 'codex', context: { usedTokens: 50, maxTokens: 1000 } }
  expect(await chat.act('usage.get')).toEqual(expected)
  expect(await service.act('usage.get')).toEqual({ inputTokens: 120, outputTokens: 10 })
  await service.restart()
  expect((await chat.act('chat.view')).details.usage).toEqual(expected)

  recordUsage({ outputTokens: 5, costUsd: 0.25 }, 'claude-code')
  expect(await service.act('usage.getStatistics')).toEqual({
    total: { inputTokens: 120, outputTokens: 15, costUsd: 0.25 },
    byAgent: [
      { name: 'claude-code', inputTokens: 0, outputTokens: 5, costUsd: 0.25 },
      { name: 'codex', inputTokens: 120, outputTokens: 10 },
    ],
    byProject: [{ name: '', inputTokens: 120, outputTokens: 15, costUsd: 0.25 }],
  })
  await expect(service.act('usage.get', { chatId: 'missing' })).rejects.toMatchObject({ code: 'unknown_chat' })
})

it('writes nothing for each report, and a constant number of rows for any number of them', async () => {
  const { service, services, recordUsage } = await startUsageChat()
  const countChanges = () => services.db.prepare('SELECT total_changes() AS count').get().count
  await service.clock.pass(SAVE_DELAY_MS)
  const initialCount = countChanges()
  for (let index = 0; index < 10_000; index++) recordUsage({ inputTokens: 1 })
  expect(countChanges()).toBe(initialCount)
  await service.clock.pass(SAVE_DELAY_MS)
  expect(countChanges()).toBe(initialCount + 3)
  await service.crash()
  expect((await service.act('usage.get')).inputTokens).toBe(10_000)
})

it('keeps the totals of a deleted chat, and no row with its id', async () => {
  const { service, chat, recordUsage, countRows } = await startUsageChat()
  recordUsage({ inputTokens: 1 })
  await service.clock.pass(SAVE_DELAY_MS)
  recordUsage({ inputTokens: 2 })
  await chat.act('chat.delete')
  recordUsage({ inputTokens: 4 })
  await service.restart()
  expect((await service.act('usage.get')).inputTokens).toBe(7)
  await expect.poll(() => countRows('usage_chats')).toBe(0)
})

it('limits statistics to the selected days', async () => {
  const { service, recordUsage } = await startUsageChat()
  recordUsage({ inputTokens: 1 })
  await service.clock.pass(2 * 86_400_000)
  recordUsage({ inputTokens: 2 })
  const getInputTokens = async (days) => (await service.act('usage.getStatistics', { days })).total.inputTokens
  expect([await getInputTokens(1), await getInputTokens(7), await getInputTokens()]).toEqual([2, 3, 3])
})

it('reports exact figures while the database is unwritable, and saves them once afterwards', async () => {
  const { service, services, chat, recordUsage } = await startUsageChat()
  services.db.prepare('PRAGMA query_only = ON').run()
  for (let index = 0; index < 3; index++) {
    recordUsage({ inputTokens: 5, costUsd: 0.5 })
    await service.clock.pass(5000)
  }
  const expected = { inputTokens: 15, costUsd: 1.5 }
  expect(await chat.act('usage.get')).toMatchObject(expected)
  expect(service.logged.filter(({ plugin }) => plugin === 'usage')).toHaveLength(1)
  services.db.prepare('PRAGMA query_only = OFF').run()
  await service.clock.pass(5000)
  await service.crash()
  expect([await chat.act('usage.get'), await service.act('usage.get')]).toMatchObject([expected, expected])
})

it('replaces only the reported windows of an agent', async () => {
  const { service, services } = await startUsageChat()
  const reportedAt = expect.any(Number)
  services.usage.recordLimits('codex', [
    { window: '7 days', usedPercent: 10, resetsAt: 2000 },
    { window: '5 hours', usedPercent: 20, resetsAt: 1000 },
  ])
  services.usage.recordLimits('claude-code', [{ window: '5 hours', usedPercent: NaN, resetsAt: 3000 }])
  await service.restart()
  services.usage.recordLimits('codex', [{ window: '5 hours', usedPercent: 30 }])
  expect((await service.act('usage.listLimits')).limits).toEqual([
    { agent: 'claude-code', window: '5 hours', resetsAt: 3000, reportedAt },
    { agent: 'codex', window: '5 hours', usedPercent: 30, reportedAt },
    { agent: 'codex', window: '7 days', usedPercent: 10, resetsAt: 2000, reportedAt },
  ])
})

it('stores valid sums whatever an agent reports', async () => {
  const { service, chat, recordUsage } = await startUsageChat()
  const amount = fc.oneof(fc.double(), fc.nat(), fc.constantFrom(undefined, null, '12', NaN, Infinity))
  const context = fc.record({ usedTokens: amount, maxTokens: amount })
  const increment = fc.record({ inputTokens: amount, outputTokens: amount, costUsd: amount, context })
  for (const sample of await fc.sample(increment, { seed: 17, numRuns: 500 })) recordUsage(sample)
  await service.clock.pass(SAVE_DELAY_MS)
  await service.crash()
  const { inputTokens, outputTokens, costUsd } = await chat.act('usage.get')
  expect([inputTokens, outputTokens].map((count) => Number.isSafeInteger(count) && count > 0)).toEqual([true, true])
  expect(await service.act('usage.get')).toEqual({ inputTokens, outputTokens, costUsd })
})
