import { existsSync, readFileSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import type { Kernel } from '../../../kernel/index.ts'
import type { Finding } from '../../contracts/index.ts'
import { classifyNodePath } from '../../lib/node-path.ts'
import { buildLaunch, listAgentDirectoryVariables } from './launch.ts'
import type { ServiceManager } from './service-manager.ts'

const REINSTALL_HINT = 'Run `backchannel service install` again.'

/**
 * Compares the installed definition, if there is one, with the one that `service install` would write now.
 */
export async function checkInstalledLaunch(manager: ServiceManager | undefined, kernel: Kernel): Promise<Finding[]> {
  if (!manager || !existsSync(manager.definitionFile)) return []
  const expected = buildLaunch(kernel)
  const { definitionFile } = manager
  const { argv, variables, missingSettings } = await manager.parseDefinition(readFileSync(definitionFile, 'utf8'))
  const [nodePath = '', ...args] = argv
  const nodeState = classifyNodePath(nodePath)
  if (nodeState === 'missing') {
    const text = `${definitionFile} starts Backchannel with ${nodePath}, which no longer exists.`
    return [{ state: 'problem', text, remedy: REINSTALL_HINT }]
  }
  const isThisInstallation =
    isDeepStrictEqual(args, expected.argv.slice(1)) && variables.BACKCHANNEL_HOME === expected.home
  if (nodeState === 'other' || !isThisInstallation) {
    const text = `${definitionFile} refers to another Node executable, Backchannel installation, data directory or config file.`
    return [{ state: 'warning', text, remedy: 'If this one should start at login, run `backchannel service install`.' }]
  }

  const warnings: string[] = []
  if (nodeState === 'versioned')
    warnings.push(`starts Backchannel with ${nodePath}, which an upgrade of Node may remove`)
  for (const setting of missingSettings) warnings.push(`lacks ${setting}`)
  for (const name of listAgentDirectoryVariables(kernel)) {
    const value = expected.variables[name]
    if (value && value !== variables[name]) warnings.push(`lacks this shell's ${name}`)
  }
  if (warnings.length === 0) return [{ state: 'ok', text: `${definitionFile} starts Backchannel at login.` }]
  return [{ state: 'warning', text: `${definitionFile} ${warnings.join('; ')}.`, remedy: REINSTALL_HINT }]
}
