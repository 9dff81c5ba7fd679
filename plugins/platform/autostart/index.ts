import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { BackchannelError, definePlugin, getErrorMessage, type Kernel } from '../../../kernel/index.ts'
import { defineCheck, defineCommand, type CommandContext } from '../../contracts/index.ts'
import { buildChildEnvironment } from '../../lib/child-environment.ts'
import { checkInstalledLaunch } from './check.ts'
import { buildLaunch, listMissingVariableWarnings } from './launch.ts'
import { createLaunchdManager } from './launchd.ts'
import type { ServiceManager } from './service-manager.ts'
import { createSystemdManager } from './systemd.ts'

const SERVICE_MANAGER_FACTORIES: Partial<Record<NodeJS.Platform, typeof createSystemdManager>> = {
  linux: createSystemdManager,
  darwin: createLaunchdManager,
}
const ALTERNATIVES_HINT = 'See "Running at login" in docs/operations.md for alternatives.'

const findServiceManager = (kernel: Kernel): ServiceManager | undefined =>
  SERVICE_MANAGER_FACTORIES[process.platform]?.(buildChildEnvironment(kernel))

function getServiceManager(kernel: Kernel): ServiceManager {
  const manager = findServiceManager(kernel)
  if (manager) return manager
  throw new BackchannelError(
    'invalid',
    'unsupported_system',
    `This command supports systemd and launchd only. ${ALTERNATIVES_HINT}`,
  )
}

const isServiceRunning = (cli: CommandContext): Promise<boolean> =>
  cli.reach('agent').then(
    () => true,
    () => false,
  )

async function installService(cli: CommandContext): Promise<void> {
  const manager = getServiceManager(cli.kernel)
  const launch = buildLaunch(cli.kernel)
  const configError = cli.kernel.config.error
  if (configError)
    throw new BackchannelError('invalid', 'invalid_config', `The service would not start. First fix ${configError}`)
  const wasInstalled = existsSync(manager.definitionFile)
  try {
    mkdirSync(launch.home, { recursive: true, mode: 0o700 })
    mkdirSync(dirname(manager.definitionFile), { recursive: true })
    writeFileSync(manager.definitionFile, await manager.formatDefinition(launch), { mode: 0o644 })
    await manager.enable()
    if (wasInstalled) await manager.stop()
    // A second instance would fail to lock the data directory, and the service manager would restart it indefinitely.
    const wasStartedManually = await isServiceRunning(cli)
    if (!wasStartedManually) await manager.start()
    const statusText = wasStartedManually
      ? 'The running instance was started manually and keeps running. To switch now, run `backchannel stop` and then this command again.'
      : `${manager.name} is starting it now. \`backchannel chat\` prints your private link.`
    cli.print(
      [
        `Backchannel starts at login, from ${manager.definitionFile}.`,
        statusText,
        ...listMissingVariableWarnings(cli.kernel, launch),
        '',
        ...manager.listHints(launch),
      ].join('\n'),
    )
  } catch (error) {
    if (!wasInstalled && existsSync(manager.definitionFile)) await manager.disable(() => rmSync(manager.definitionFile))
    const hint = wasInstalled
      ? 'Fix that error and run this command again.'
      : `Nothing was installed. ${ALTERNATIVES_HINT}`
    throw new BackchannelError('unavailable', 'service_manager_failed', `${getErrorMessage(error)}\n${hint}`)
  }
}

async function uninstallService(cli: CommandContext): Promise<void> {
  const manager = getServiceManager(cli.kernel)
  if (!existsSync(manager.definitionFile)) return cli.print('Backchannel is not set to start at login.')
  await manager.stop()
  await manager.disable(() => rmSync(manager.definitionFile))
  cli.print(`Backchannel no longer starts at login. Your chats stay in ${cli.kernel.home}.`)
  if (await isServiceRunning(cli)) cli.print('It is still running: `backchannel stop` stops it.')
}

export default definePlugin({
  name: 'autostart',
  commands: [
    defineCommand({
      usage: 'service install',
      description: 'start the service now and at every login',
      run: installService,
    }),
    defineCommand({
      usage: 'service uninstall',
      description: 'stop it, and no longer start it at login',
      run: uninstallService,
    }),
  ],
  checks: [
    defineCheck({
      name: 'login',
      run: ({ kernel }) => checkInstalledLaunch(findServiceManager(kernel), kernel),
    }),
  ],
})
