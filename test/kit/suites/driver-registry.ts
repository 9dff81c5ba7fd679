import assert from 'node:assert/strict'
import { DriverRegistry, driverRegistryActions, Drivers, type ActionOutput } from '../../../plugins/contracts/index.ts'
import { listActions, listMembers, type ContractCoverage } from './coverage.ts'
import { defineContract, type Contract } from './suite.ts'

const coverage: ContractCoverage = {
  services: [listMembers(DriverRegistry, { listAgents: true, findAgent: true })],
  collections: [Drivers],
  actions: listActions(driverRegistryActions),
}

export const driverRegistryContract: Contract = defineContract(
  'driver-registry',
  {
    async 'finds an agent by name, with its current status'(test, { driver }) {
      const registry = await test.kernel.use(DriverRegistry)
      assert.equal(registry.findAgent('missing'), undefined)
      assert.equal(registry.findAgent('bot')?.status.state, 'ready')
      driver.setStatus({ state: 'busy', message: 'Busy.' })
      assert.equal(registry.findAgent('bot')?.status.state, 'busy')
    },

    async 'lists each agent with its driver and its capabilities'(test) {
      const registry = await test.kernel.use(DriverRegistry)
      assert.equal(registry.listAgents().find(({ offer }) => offer.name === 'bot')?.driver.name, 'scripted')
      const { agents } = (await test.act('agent.list')) as ActionOutput<'agent.list'>
      assert.deepEqual(
        agents.find(({ name }) => name === 'bot'),
        { name: 'bot', title: 'Bot', canStart: true, canPair: true, status: { state: 'ready' } },
      )
    },
  },
  coverage,
)
