import { dirname } from 'node:path'
import { getErrorMessage, type Kernel } from '../../../kernel/index.ts'
import { defineCheck, type BridgedServer, type Finding } from '../../contracts/index.ts'
import type { BridgeConfig, ServerEntry } from './config.ts'
import { buildLaunchOptions, PROJECT_PLACEHOLDER } from './launch.ts'

const getFixHint = (name: string, configFile: string): string =>
  `Fix mcpServers.${name} in ${configFile}, or the server that it refers to.`

function checkRunningServer({ name, tools, instances }: BridgedServer, configFile: string): Finding {
  const failedInstance = instances.find(({ problem }) => problem)
  if (failedInstance) {
    const projectSuffix = failedInstance.project ? ` in ${failedInstance.project}` : ''
    return {
      state: 'problem',
      text: `${name}${projectSuffix}: ${failedInstance.problem}`,
      remedy: getFixHint(name, configFile),
    }
  }
  if (tools.length > 0) return { state: 'ok', text: `${name}: ${tools.length} tool${tools.length > 1 ? 's' : ''}` }
  return instances.some(({ state }) => state === 'running')
    ? { state: 'warning', text: `${name} offers no tools`, remedy: getFixHint(name, configFile) }
    : { state: 'warning', text: `${name} is still starting`, remedy: 'Check again in a minute.' }
}

/** Validates `entry` without starting the server. Used when the service is not running. */
async function checkEntry(name: string, entry: ServerEntry, config: Kernel['config']): Promise<Finding> {
  const { file: configFile } = config
  const { default: which } = await import('which')
  try {
    const referenceError = config.getReferenceError(['mcpServers', name])
    if (referenceError) throw new Error(referenceError)
    const { target } = buildLaunchOptions(entry, dirname(configFile))
    const isCommandResolvable = 'command' in target && !entry.command?.includes(PROJECT_PLACEHOLDER)
    if (isCommandResolvable && !(await which(target.command, { nothrow: true, path: target.env.PATH })))
      throw new Error(`The program "${target.command}" was not found.`)
    return { state: 'ok', text: `${name} is configured, and starts with the service` }
  } catch (error) {
    return { state: 'problem', text: `${name}: ${getErrorMessage(error)}`, remedy: getFixHint(name, configFile) }
  }
}

export const bridgeCheck = defineCheck({
  name: 'bridge',
  async run({ kernel: { config }, act }) {
    const entries = Object.entries((config.saved as Partial<BridgeConfig>).mcpServers ?? {})
    const enabledEntries = entries.filter(([, entry]) => !entry.disabled)
    if (enabledEntries.length === 0) return []
    const status = await act('bridge.status', {}).catch(() => undefined)
    return status
      ? status.servers.filter(({ isDisabled }) => !isDisabled).map((server) => checkRunningServer(server, config.file))
      : Promise.all(enabledEntries.map(([name, entry]) => checkEntry(name, entry, config)))
  },
})
