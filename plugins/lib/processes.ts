// Ending a process together with its descendants.
import { execFile } from 'node:child_process'
import { win32 } from 'node:path'
import { buildMinimalEnvironment } from './child-environment.ts'

/** Spawn options for a process that `signalProcessTree` will end. On Windows, `detached` would open a console instead. */
export function getProcessTreeOptions(platform: NodeJS.Platform = process.platform): {
  detached: boolean
  windowsHide: boolean
} {
  return { detached: platform !== 'win32', windowsHide: true }
}

/** Sends `signal` to `pid`, or to the process group `-pid`. Returns false if there is none that this user may signal. */
export function signalProcess(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal)
  } catch {
    return false
  }
}

/** The command line that ends `pid` and its descendants on Windows. The path is absolute, since the working directory is searched first. */
export function buildTaskkillCommand(pid: number, systemRoot = 'C:\\Windows'): [string, ...string[]] {
  return [win32.join(systemRoot, 'System32', 'taskkill.exe'), '/pid', `${pid}`, '/T', '/F']
}

/**
 * Sends `signal` to the process group that `pid` leads. Windows has neither groups nor signals, so there `taskkill`
 * ends the tree at once. Never rejects: the process may have exited already.
 */
export async function signalProcessTree(
  pid: number,
  signal: NodeJS.Signals,
  platform: NodeJS.Platform = process.platform,
): Promise<void> {
  if (platform !== 'win32') {
    if (!signalProcess(-pid, signal)) signalProcess(pid, signal)
    return
  }
  const [program, ...args] = buildTaskkillCommand(pid, process.env.SystemRoot)
  const options = { env: buildMinimalEnvironment({ platform }), windowsHide: true }
  const error = await new Promise((resolve) => execFile(program, args, options, resolve))
  if (error) signalProcess(pid, signal)
}
