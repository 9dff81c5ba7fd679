import { expect, it } from 'vitest'
import { definePlugin } from '../../../kernel/index.ts'
import { DriverRegistry, Drivers } from '../../../plugins/contracts/index.ts'
import { createUnsentOutcome, startSilentChat, startWithDriver } from '../../support/scripted-driver.js'

it.each(
  [['goals'], ['retries'], ['goals', 'retries', 'attachments', 'rollout', 'notifications']].map((names) => [names]),
)('wakes an agent with %j disabled', async (names) => {
  const plugins = Object.fromEntries(names.map((name) => [name, false]))
  const { service, driver, pass, chat } = await startSilentChat({ config: { plugins } })
  driver.script.push(createUnsentOutcome('failed'))
  await chat.steer('hello')
  await pass(1)
  expect((await chat.status()).phase).toBe(names.includes('retries') ? 'attention' : 'retrying')
  await chat.act('wake.retry')
  await pass(1)
  expect([driver.wakes.length, await chat.receipts(), service.logged]).toEqual([2, ['delivered'], []])
})

it('isolates a driver whose agents() or status() throws', async () => {
  function throwError() {
    throw new Error('Broken.')
  }
  const brokenDrivers = [
    { name: 'no-agents', agents: throwError, wake: throwError },
    { name: 'no-status', agents: () => [{ name: 'broken', title: 'Broken' }], status: throwError, wake: throwError },
  ]
  const plugin = definePlugin({ name: 'broken-drivers', setup: (ctx) => void ctx.add(Drivers, ...brokenDrivers) })
  const { service } = await startWithDriver({ plugins: [plugin] })
  const registry = await service.kernel.use(DriverRegistry)
  expect(registry.findAgent('broken').status).toEqual({
    state: 'unavailable',
    message: 'The no-status driver failed: Broken.',
  })
  expect(registry.listAgents().map(({ offer }) => offer.name)).toEqual(expect.arrayContaining(['bot', 'broken']))
  expect(service.logged).toContainEqual(expect.objectContaining({ msg: 'agents() failed in driver no-agents' }))
})
