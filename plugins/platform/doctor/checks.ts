import { existsSync } from 'node:fs'
import { version } from '../../lib/package.ts'
import { defineCheck, type CommandContext, type Finding, type ServiceStatus } from '../../contracts/index.ts'
import { findListeningPid } from './file-descriptors.ts'

const RESTART_HINT =
  'Restart the service: stop it (`backchannel status` prints its pid), then run `backchannel serve` unless it starts at login.'

const fetchServiceStatus = (cli: CommandContext): Promise<ServiceStatus | undefined> =>
  cli.act('service.status', {}).catch(() => undefined)

export const serviceCheck = defineCheck({
  name: 'service',
  async run(cli): Promise<Finding[]> {
    const serviceStatus = await fetchServiceStatus(cli)
    if (serviceStatus && serviceStatus.version !== version) {
      return [
        {
          state: 'warning',
          text: `Version ${serviceStatus.version} is running, and ${version} is installed.`,
          remedy: RESTART_HINT,
        },
      ]
    }
    if (serviceStatus || (await cli.reach('agent').catch(() => undefined))) {
      return [
        {
          state: 'ok',
          text: `Backchannel ${version} is running${serviceStatus ? ` (pid ${serviceStatus.pid})` : ''}.`,
        },
      ]
    }
    const pid = await findListeningPid(cli)
    if (pid) {
      const text = `Backchannel is running (pid ${pid}) but does not respond. It may have run out of file descriptors, or be hung.`
      const remedy = `Read its log. To restart it, terminate process ${pid}, then run \`backchannel serve\` unless it starts at login.`
      return [{ state: 'problem', text, remedy }]
    }
    const remedy = 'Start it with `backchannel serve`, or at every login with `backchannel service install`.'
    return [{ state: 'warning', text: `Backchannel ${version} is not running.`, remedy }]
  },
})

export const configCheck = defineCheck({
  name: 'config',
  async run(cli) {
    const { file, error: configError } = cli.kernel.config
    const serviceStatus = await fetchServiceStatus(cli)
    const remedy =
      'Correct the file. Until then the service does not start, and a running one keeps its last valid settings.'
    const findings: Finding[] = [
      configError
        ? { state: 'problem', text: configError, remedy }
        : { state: 'ok', text: existsSync(file) ? `${file} is valid.` : `There is no ${file}, so the defaults apply.` },
    ]
    if (serviceStatus && serviceStatus.configFile !== file) {
      const text = `The running service reads another file, ${serviceStatus.configFile}.`
      findings.push({ state: 'warning', text, remedy: 'Pass that file to doctor with --config.' })
    }
    if (serviceStatus?.pendingRestart.length) {
      findings.push({
        state: 'warning',
        text: `Saved but not applied: ${serviceStatus.pendingRestart.join(', ')}.`,
        remedy: RESTART_HINT,
      })
    }
    return findings
  },
})

export const pluginsCheck = defineCheck({
  name: 'plugins',
  async run(cli): Promise<Finding[]> {
    // The local status has load failures; only the running service's status has setup failures.
    const serviceStatus = await fetchServiceStatus(cli)
    const plugins = serviceStatus?.plugins ?? cli.kernel.status()
    const failedPlugins = [...plugins, ...cli.kernel.status()].filter(({ state }) => state === 'failed')
    const failures = [...new Map(failedPlugins.map(({ name, reason }) => [name, reason]))].map(
      ([name, reason]): Finding => ({
        state: 'problem',
        text: `${name} failed: ${reason}`,
        remedy: `Fix that error, or change "plugins.${name}" in the config file (false disables a built-in plugin). Then restart.`,
      }),
    )
    if (failures.length > 0) return failures
    const inactiveNames = plugins.filter(({ state }) => state === 'off' || state === 'dormant').map(({ name }) => name)
    const text = `${plugins.length - inactiveNames.length} ${serviceStatus ? 'are running' : 'load'}${inactiveNames.length > 0 ? `; off: ${inactiveNames.join(', ')}` : ''}.`
    return [{ state: 'ok', text }]
  },
})
