// Terminates the whole process group, since a command is often a wrapper. execa cannot do that after the service is
// killed.
import { execa } from 'execa'
import type { ProgramExit, SpawnOptions, RunningProgram } from '../../contracts/index.ts'
import { terminateProcesses } from '../../lib/process-termination.ts'
import { getProcessTreeOptions, signalProcessTree } from '../../lib/processes.ts'
import { startWatchdog } from '../../lib/watchdog.ts'

const MARKER_VARIABLE = 'BACKCHANNEL_PROGRAM'

export const terminateMarked = (marker: string): Promise<void> =>
  terminateProcesses(({ variables }) => variables.includes(`${MARKER_VARIABLE}=${marker}`))

export function startProgram(
  { command, args, env: variables, cwd, isShellCommand: shell = false, marker }: SpawnOptions,
  platform: NodeJS.Platform = process.platform,
): RunningProgram {
  // Windows has no process groups and needs no watchdog: the children of a Node process are terminated with it.
  const treeOptions = getProcessTreeOptions(platform)
  const env = { ...variables, ...(marker && { [MARKER_VARIABLE]: marker }) }
  const child = execa(command, args, {
    cwd,
    env,
    shell,
    extendEnv: false,
    buffer: false,
    reject: false,
    ...treeOptions,
  })
  const { stdin, stdout, stderr } = child
  const watchdog = treeOptions.detached && child.pid ? startWatchdog(child.pid) : undefined

  async function terminateProcessTree(): Promise<void> {
    const { pid, exitCode, signalCode } = child.nodeChildProcess
    // Before stdin closes, since `taskkill` cannot find the descendants of a process that has exited.
    if (!watchdog && pid && exitCode === null && signalCode === null) await signalProcessTree(pid, 'SIGTERM', platform)
    stdin.end()
    await Promise.all([watchdog?.terminateGroup(), marker && terminateMarked(marker)])
    // A descendant that left the process group may still hold the pipes open.
    stdout.destroy()
    stderr.destroy()
  }
  child.nodeChildProcess.once('exit', () => void terminateProcessTree())

  const exited = Promise.all([child, watchdog?.exited]).then(
    async ([{ code, exitCode, signal }]): Promise<ProgramExit> => {
      if (marker) await terminateMarked(marker)
      if (!child.pid) return { code, description: `could not be started (${code})` }
      return { exitCode, description: signal ? `was ended by ${signal}` : `exited with code ${exitCode}` }
    },
  )
  return { stdin, stdout, stderr, exited, stop: () => terminateProcessTree().then(() => exited) }
}
