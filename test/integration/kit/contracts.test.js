import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { definePlugin } from '../../../kernel/index.ts'
import { Drivers, Retries } from '../../../plugins/contracts/index.ts'
import * as kit from '../../kit/index.ts'
import { registerCoverageTests } from '../../support/contract-coverage.js'
import { createTempDirectory } from '../../support/directories.js'
import { createRecordingChannel } from '../../support/notification-channel.js'

function createChannelSubject() {
  const { plugin, sentMessages } = createRecordingChannel('subject')
  return { plugins: [plugin], received: () => sentMessages.map(({ body }) => body) }
}

function createTeeSubject() {
  const file = join(createTempDirectory({ prompts: '' }), 'prompts')
  const commandAgents = { tee: { start: ['tee', '-a', file] } }
  return { config: { commandAgents }, agent: 'tee', received: () => [readFileSync(file, 'utf8')] }
}

const SUBJECT_FACTORIES = { notificationsContract: createChannelSubject, driverContract: createTeeSubject }

// Each adapter's own tests run `sessionAdapterContract`, with its real program.
const contracts = Object.entries(kit).filter(([name]) => name.endsWith('Contract') && name !== 'sessionAdapterContract')

for (const [exportName, contract] of contracts) {
  const createSubject = SUBJECT_FACTORIES[exportName]
  if (contract.coverage) registerCoverageTests(contract, createSubject)
  else for (const { name, run } of contract(createSubject)) it(name, run)
}

it.for(['chat', 'goals', 'attachments', 'rollout', 'notifications', 'pairing', 'retries', 'automation'])(
  'declares what the suite of %s covers',
  (pluginName) => expect(kit[`${pluginName}Contract`].coverage.services).not.toEqual([]),
)

async function listFailedCases(contract) {
  const failures = []
  for (const { name, run } of contract) await run().catch(() => failures.push(name))
  return failures
}

it('fails a retry policy that is random and never stops retrying', async () => {
  const setup = () => ({ delayMs: () => 1 + Math.random(), graceMs: () => 1 })
  const plugins = [definePlugin({ name: 'retries', provides: Retries, setup })]
  expect(await listFailedCases(kit.retriesContract({ plugins }))).toHaveLength(3)
})

it('fails a driver that sends something before its commit', async () => {
  const receivedItems = []
  async function wake({ commit }) {
    receivedItems.push('Wake up')
    receivedItems.push(commit())
    return { kind: 'accepted' }
  }
  const driver = { name: 'eager', agents: () => [{ name: 'eager', title: 'Eager' }], start: wake, wake }
  const plugins = [definePlugin({ name: 'eager', setup: (ctx) => void ctx.add(Drivers, driver) })]
  const failures = await listFailedCases(kit.driverContract({ plugins, agent: 'eager', received: () => receivedItems }))
  expect(failures).toEqual([expect.stringContaining('sends nothing if the commit throws')])
})
