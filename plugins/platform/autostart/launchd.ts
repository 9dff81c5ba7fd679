import { homedir, userInfo } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Environment } from '../../lib/child-environment.ts'
import { runManagerCommand, ignoreError, type LaunchSpec, type ServiceManager } from './service-manager.ts'

const LABEL = 'local.backchannel'
/** The polls must outlast the 20 s that launchd allows a job to exit. */
const MAX_STOP_POLLS = 100
const STOP_POLL_INTERVAL_MS = 250

const getLogPath = ({ home }: LaunchSpec): string => join(home, 'service.log')
const importPlist = () => import('plist')

export function createLaunchdManager(env: Environment): ServiceManager {
  const file = join(homedir(), 'Library', 'LaunchAgents', `${LABEL}.plist`)
  const domain = `gui/${userInfo().uid}`
  const serviceTarget = `${domain}/${LABEL}`
  const isLoaded = (): Promise<boolean> =>
    runManagerCommand(env, 'launchctl', 'print', serviceTarget).then(
      () => true,
      () => false,
    )

  return {
    name: 'launchd',
    definitionFile: file,
    // No StandardOutPath, because stdout contains the private link.
    formatDefinition: async (launch) =>
      (await importPlist()).build({
        Label: LABEL,
        ProgramArguments: launch.argv,
        EnvironmentVariables: launch.variables,
        WorkingDirectory: homedir(),
        StandardErrorPath: getLogPath(launch),
        RunAtLoad: true,
        KeepAlive: { SuccessfulExit: false },
        // Otherwise macOS throttles the I/O and CPU of the service and its child processes.
        ProcessType: 'Interactive',
      }),
    async parseDefinition(definition) {
      const plist = (await importPlist()).parse(definition) as {
        ProgramArguments?: string[]
        EnvironmentVariables?: Record<string, string>
      }
      return { argv: plist.ProgramArguments ?? [], variables: plist.EnvironmentVariables ?? {}, missingSettings: [] }
    },
    enable: () => runManagerCommand(env, 'launchctl', 'enable', serviceTarget),
    start: () => runManagerCommand(env, 'launchctl', 'bootstrap', domain, file),
    async stop() {
      await runManagerCommand(env, 'launchctl', 'bootout', serviceTarget).catch(ignoreError)
      // `bootout` can return before the job has exited, and there is no exit notification.
      for (let pollCount = 0; pollCount < MAX_STOP_POLLS && (await isLoaded()); pollCount++)
        await sleep(STOP_POLL_INTERVAL_MS)
    },
    disable: async (removeFile) => removeFile(),
    listHints: (launch) => [`Log: ${getLogPath(launch)}`],
  }
}
