// Runs Git as a program, without a shell.
import { spawn } from 'node:child_process'
import { existsSync } from 'node:fs'
import { BackchannelError, type PluginContext } from '../../../../kernel/index.ts'
import { buildChildEnvironment, type Environment } from '../../../lib/child-environment.ts'
import { getProcessTreeOptions, signalProcessTree } from '../../../lib/processes.ts'
import { captureTail } from '../../../lib/text.ts'
import { startWatchdog } from '../../../lib/watchdog.ts'

const MAX_OUTPUT_LENGTH = 8000
const TIMEOUT_MS = 15 * 60_000
/** A hook's background process may keep the pipes open after Git has exited. */
const PIPE_GRACE_MS = 2000

/** These would select another repository than that of the working directory, or change how paths match. */
const WITHHELD_VARIABLES = Object.fromEntries(
  'DIR WORK_TREE COMMON_DIR INDEX_FILE OBJECT_DIRECTORY ALTERNATE_OBJECT_DIRECTORIES NAMESPACE DIFF_OPTS CONFIG_PARAMETERS GLOB_PATHSPECS ICASE_PATHSPECS'
    .split(' ')
    .map((name) => [`GIT_${name}`, undefined]),
)

export interface GitOptions {
  input?: string | Buffer
  variables?: Environment
  /** Exit codes other than 0 that do not reject. */
  allowedExitCodes?: number[] | 'any'
  /** Git is ended once `stdout` exceeds this. */
  maxBytes?: number
  /** Git is ended if the service is killed, so that it cannot run beside the next service's recovery. */
  hasWatchdog?: boolean
}

export interface GitResult {
  exitCode: number
  stdout: Buffer
  /** `stdout` as UTF-8, without its final newline. */
  readonly text: string
  stderr: string
  isTruncated: boolean
}

export type Git = (args: string[], options?: GitOptions) => Promise<GitResult>
export type GitFactory = (directory: string, variables?: Environment) => Git

export const formatOutput = ({ text, stderr }: GitResult): string =>
  `${text}\n${stderr}`.trim().slice(-MAX_OUTPUT_LENGTH)

function createSpawnError({ code }: NodeJS.ErrnoException, directory: string): BackchannelError {
  if (!existsSync(directory))
    return new BackchannelError('conflict', 'invalid_directory', `The directory ${directory} does not exist.`)
  const message = `Git could not be started (${code}). Install Git 2.38 or later on the service’s PATH.`
  return new BackchannelError('conflict', 'git_unavailable', message)
}

function runGit(
  args: string[],
  { cwd, env, signal }: { cwd: string; env: Environment; signal: AbortSignal },
  { input, allowedExitCodes = [], maxBytes = Infinity, hasWatchdog }: GitOptions,
): Promise<GitResult> {
  const { promise, resolve, reject } = Promise.withResolvers<GitResult>()
  signal.throwIfAborted()
  // Detached, so that SSH and GPG cannot prompt on the service's terminal.
  const treeOptions = getProcessTreeOptions()
  const child = spawn('git', args, { cwd, env, ...treeOptions })
  const watchdog = hasWatchdog && treeOptions.detached && child.pid ? startWatchdog(child.pid) : undefined
  const stop = (): void => void (child.pid && signalProcessTree(child.pid, 'SIGTERM'))
  const timers = [setTimeout(stop, TIMEOUT_MS)]
  const chunks: Buffer[] = []
  let byteCount = 0
  const getStderr = captureTail([child.stderr], MAX_OUTPUT_LENGTH)

  signal.addEventListener('abort', stop)
  child.stdout.on('data', (chunk: Buffer) => {
    if (byteCount > maxBytes) return
    chunks.push(chunk)
    byteCount += chunk.length
    if (byteCount > maxBytes) stop()
  })
  // After EPIPE, the exit code reports the cause.
  child.stdin.on('error', () => {}).end(input)
  child.on('error', (error) => reject(createSpawnError(error, cwd)))
  child.on('exit', () => {
    const closePipes = (): void => void setImmediate(() => [child.stdout, child.stderr].map((pipe) => pipe.destroy()))
    timers.push(setTimeout(closePipes, PIPE_GRACE_MS))
  })
  child.on('close', (exitCode, signalName) => {
    watchdog?.cancel()
    timers.forEach(clearTimeout)
    signal.removeEventListener('abort', stop)
    const isTruncated = byteCount > maxBytes
    const stdout = Buffer.concat(chunks, Math.min(byteCount, maxBytes))
    const result: GitResult = {
      exitCode: exitCode ?? -1,
      stdout,
      get text() {
        return stdout.toString().replace(/\n$/, '')
      },
      stderr: getStderr(),
      isTruncated,
    }
    const isAllowed = exitCode !== null && (allowedExitCodes === 'any' || [0, ...allowedExitCodes].includes(exitCode))
    if (isAllowed || isTruncated) return resolve(result)
    const cause = signalName ? `It was ended by ${signalName}.` : result.stderr.trim()
    reject(
      new BackchannelError(
        'conflict',
        'git_failed',
        `git ${args.find((arg) => arg !== '-c' && !arg.includes('='))} failed: ${cause}`,
      ),
    )
  })
  return promise
}

export function createGitFactory(ctx: PluginContext): GitFactory {
  return (cwd, baseVariables) =>
    async (args, options = {}) => {
      const variables = {
        ...WITHHELD_VARIABLES,
        LANGUAGE: 'en',
        GIT_TERMINAL_PROMPT: '0',
        ...baseVariables,
        ...options.variables,
      }
      // A signal of its own, because many listeners on `ctx.signal` cause a leak warning.
      const signal = AbortSignal.any([ctx.signal])
      return runGit(args, { cwd, env: buildChildEnvironment(ctx.kernel, { variables }), signal }, options)
    }
}
