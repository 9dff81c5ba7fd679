import { expect, it } from 'vitest'
import { defaultPlugins } from '../../plugins/index.ts'
import { getTexts } from '../support/clients.js'
import { startService } from '../support/service.js'

it.each([
  'goals',
  'rollout',
  'driver-registry',
  'pairing',
  'transcript',
  'journals',
  'notifications',
  'projects',
  'search',
  'statistics',
  'timeline',
  'approvals',
  'usage',
  'changes',
  'inbox',
  'settings',
  'attachments',
  'widget',
  'retries',
  'ui-modules',
  'drafts',
  'devices',
  'plugin-kit',
  'backup',
  'automation',
  'driver-command',
  'driver-browser',
  'bridge',
  'tunnel',
  'connect',
  'hooks',
  'doctor',
  'autostart',
  'importer',
  'codexify-import',
])('delivers messages with the %s plugin disabled', async (name) => {
  const service = await startService({ config: { plugins: { [name]: false } } })
  const chat = await service.openChat('On it.')
  await chat.queue('next')
  expect(getTexts(await chat.call('turn_completed'))).toEqual(['next'])
  expect((await chat.summary()).activity).toBe('working')
  expect((await service.act('chat.create')).chatId).toBeDefined()
  expect(service.kernel.status().find((plugin) => plugin.name === name).state).toBe('off')
  expect(service.kernel.status().filter(({ state }) => state === 'failed')).toEqual([])
  expect(service.logged).toEqual([])
})

it.each(['goals', 'pairing', 'retries', 'automation', 'driver-registry'])(
  'starts the same plugins when a provider with another name replaces %s',
  async (name) => {
    const replacement = { ...defaultPlugins.find((plugin) => plugin.name === name), name: 'replacement' }
    const listRunningPlugins = ({ kernel }) =>
      new Set(
        kernel
          .status()
          .filter(({ state }) => state === 'running')
          .map((plugin) => plugin.name),
      )
    const service = await startService({ config: { plugins: { [name]: false } }, plugins: [replacement] })
    const changedPlugins = listRunningPlugins(service).symmetricDifference(listRunningPlugins(await startService()))
    expect([[...changedPlugins], service.logged]).toEqual([['replacement', name], []])
  },
)
