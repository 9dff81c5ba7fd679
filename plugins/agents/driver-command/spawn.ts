// Starts an agent's program, for a one-shot run or a live session.
import type { ChildProcessWithoutNullStreams } from 'node:child_process'
import { once } from 'node:events'
import { PassThrough, type Readable, type Writable } from 'node:stream'
import { setTimeout } from 'node:timers/promises'
import type { Kernel } from '../../../kernel/index.ts'
import { MCP_TOKEN_VARIABLE, MCP_URL_VARIABLE } from '../../contracts/index.ts'
import { buildChildEnvironment } from '../../lib/child-environment.ts'
import { buildSessionVariableOverrides } from '../../lib/local-agents.ts'
import { getProcessTreeOptions } from '../../lib/processes.ts'
import { startWatchdog } from '../../lib/watchdog.ts'
import { captureOutput, MAX_ERROR_LENGTH } from './output.ts'
import { terminateRun, WAKE_ID_VARIABLE } from './processes.ts'

/** A background process of the agent may keep its stdout open indefinitely. */
const OUTPUT_DRAIN_TIMEOUT_MS = 500

export interface SpawnOptions {
  program: string
  args: string[]
  directory: string
  /** Marks the process and its descendants. */
  wakeId: string
  /** The config entry whose `${env:…}` variables the process inherits. */
  configPath: string[]
  credentialVariables?: string[]
  variables: Record<string, string | undefined>
  /** Terminates the process group if the service dies while the process is running. */
  exitsWithService?: boolean
}

export interface AgentProcess {
  pid: number
  stdin: Writable
  /** Ends when the process has exited, even if a descendant keeps the pipe open. */
  stdout: Readable
  /** Returns the end of stderr. */
  getStderr(): string
  /** Resolves at exit, with a description such as "exited with code 1" if the process failed. */
  exited: Promise<string | undefined>
  isAlive(): boolean
  /** True from an exit by a signal or with an error code, while `stdout` may still have output. */
  hasFailed(): boolean
  /** Terminates the process and its descendants. */
  terminate(): Promise<void>
}

/** Splits the URL from `Wake.bind`, and builds the environment variables that carry it. */
export function parseBoundUrl(boundUrl: string): { url: string; token: string; variables: Record<string, string> } {
  const separatorIndex = boundUrl.lastIndexOf('/')
  const token = boundUrl.slice(separatorIndex + 1)
  const variables = { [MCP_URL_VARIABLE]: boundUrl, [MCP_TOKEN_VARIABLE]: token }
  return { url: boundUrl.slice(0, separatorIndex), token, variables }
}

async function waitForExit(child: ChildProcessWithoutNullStreams, stdout: PassThrough): Promise<string | undefined> {
  const closed = once(child, 'close').catch(() => {})
  const [code, signal] = await once(child, 'exit')
  await Promise.race([closed, setTimeout(OUTPUT_DRAIN_TIMEOUT_MS, undefined, { ref: false })])
  child.stdout.unpipe(stdout).resume()
  stdout.end()
  if (signal) return `was terminated by ${signal}`
  return code ? `exited with code ${code}` : undefined
}

export async function spawnAgent(kernel: Kernel, options: SpawnOptions): Promise<AgentProcess> {
  const { program, args, directory, wakeId, configPath, credentialVariables, variables } = options
  // Unlike `spawn`, execa can start the `.cmd` shim that npm installs on Windows.
  const { execa } = await import('execa')
  const env = buildChildEnvironment(kernel, {
    configPath,
    ownVariables: credentialVariables,
    connectsToService: true,
    variables: { ...buildSessionVariableOverrides(kernel), ...variables, PWD: directory, [WAKE_ID_VARIABLE]: wakeId },
  })
  const spawnOptions = { cwd: directory, buffer: false, reject: false, ...getProcessTreeOptions() }
  const subprocess = execa(program, args, { ...spawnOptions, env, extendEnv: false })
  const { pid } = subprocess
  // The error's `message` would quote the arguments, which may hold secrets.
  if (!pid) throw new Error((await subprocess).code ?? 'its arguments or environment are invalid')
  const child = subprocess.nodeChildProcess as ChildProcessWithoutNullStreams
  if (options.exitsWithService && spawnOptions.detached) {
    // After the exit, `pid` may be reused, and `BackgroundProcesses` tracks the rest of the group.
    child.once('exit', startWatchdog(pid).cancel)
  }
  // execa discards the output of a stream that has no reader yet.
  const stdout = child.stdout.pipe(new PassThrough())
  const isAlive = (): boolean => child.exitCode === null && child.signalCode === null
  return {
    pid,
    // Ignore EPIPE: if the program exits without reading its input, its exit code reports the failure.
    stdin: child.stdin.on('error', () => {}),
    stdout,
    getStderr: captureOutput(child.stderr, MAX_ERROR_LENGTH),
    exited: waitForExit(child, stdout),
    isAlive,
    hasFailed: () => !isAlive() && child.exitCode !== 0,
    terminate: () => terminateRun(wakeId, { pid, isAlive }),
  }
}
