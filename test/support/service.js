import { homedir } from 'node:os'
import { onTestFinished, vi } from 'vitest'
import { defaultPlugins } from '../../plugins/index.ts'
import { startTestKernel } from '../kit/index.ts'
import { createServiceClients } from './clients.js'
import { getDatabaseTemplate } from './database-template.js'
import { createTempDirectory } from './directories.js'

const USER_HOME = homedir()

/** The service looks under HOME for the agents' terminals, and must not find those of the developer. */
function useTemporaryHome() {
  if (homedir() !== USER_HOME) return
  vi.stubEnv('HOME', createTempDirectory())
  onTestFinished(() => void vi.stubEnv('HOME', USER_HOME))
}

/** Whether no default plugin is replaced or disabled, so that the tables of all of them would be created. */
const hasAllDefaultPlugins = ({ plugins = [], config } = {}) =>
  defaultPlugins.every(
    ({ name }) => config?.plugins?.[name] === undefined && !plugins.some((plugin) => plugin.name === name),
  )

/** The test kernel for the length of a test, with the app's own client and the official MCP client. */
export async function startService(options) {
  useTemporaryHome()
  const database = hasAllDefaultPlugins(options) ? await getDatabaseTemplate() : undefined
  const service = await startTestKernel({ database, ...options })
  onTestFinished(service.close)
  return Object.assign(service, createServiceClients(service.home))
}

/** A service with one chat, whose agent is at work. */
export async function startWorkingChat(options) {
  const service = await startService(options)
  return { service, chat: await service.openChat('On it.') }
}
