// Starts an adapter's program, to open a conversation or to probe its capabilities.
import { getErrorMessage } from '../../../../kernel/index.ts'
import type { ProcessOptions, SessionFailure } from '../../../contracts/index.ts'
import { createJsonProcess } from '../../../lib/json-process.ts'
import { createSessionError } from '../../../lib/session-error.ts'
import { describeMissingProgram, findProgram, listConfigSecrets } from '../agents.ts'
import type { DriverContext } from '../config.ts'
import { formatError, type ProcessSecrets } from '../output.ts'
import { spawnAgent, type AgentProcess } from '../spawn.ts'
import type { SessionAgent } from './catalog.ts'
import { getFailure } from './failures.ts'

/** After a program's stdout has closed, its exit status follows within this time. */
const EXIT_STATUS_TIMEOUT_MS = 200

interface LaunchOptions {
  directory: string
  wakeId: string
  variables: Record<string, string>
  token?: string
  signal: AbortSignal
  onOverflow?: (maxLength: number) => void
}

/** Resolves with the result of `promise`, or with `undefined` after `timeoutMs` of real time. */
export async function waitAtMost<T>(promise: Promise<T>, timeoutMs: number): Promise<T | undefined> {
  const timeout = Promise.withResolvers<undefined>()
  const timer = setTimeout(() => timeout.resolve(undefined), timeoutMs)
  try {
    return await Promise.race([promise, timeout.promise])
  } finally {
    clearTimeout(timer)
  }
}

/** Adds the exit status and stderr to an error whose cause the adapter has not classified. */
async function explainError(error: unknown, agentProcess: AgentProcess | undefined): Promise<SessionFailure> {
  const failure = getFailure(error) ?? { cause: 'other', message: getErrorMessage(error) }
  if (!agentProcess || (failure.cause !== 'other' && failure.cause !== 'unsupported')) return failure
  const exitError = await waitAtMost(agentProcess.exited, EXIT_STATUS_TIMEOUT_MS)
  if (!exitError) return failure
  const upgradeHint = failure.cause === 'other' ? ' If it is too old for this protocol, update it.' : ''
  const message = `${failure.message}\n\nIt ${exitError} while starting.${upgradeHint}\n\n${agentProcess.getStderr()}`
  return { ...failure, message }
}

/**
 * Calls `start` with the means to spawn the program of `agent`. On any failure, terminates the process and rejects
 * with a `SessionError` whose message holds no secret, or with the reason of `signal`.
 */
export async function launchAdapter<T>(
  ctx: DriverContext,
  agent: SessionAgent,
  { directory, wakeId, variables, token, signal, onOverflow }: LaunchOptions,
  start: (options: ProcessOptions) => Promise<T>,
): Promise<{ result: T; agentProcess: AgentProcess | undefined; secrets: ProcessSecrets }> {
  const { config } = ctx.kernel
  const { adapter, configPath, extraArgs } = agent
  const secrets = { token, configSecrets: listConfigSecrets(config, configPath) }
  const credentials = Object.fromEntries(
    (adapter.credentialVariables ?? []).map((name) => [name, agent.variables[name] ?? process.env[name]]),
  )
  const defaultVariables = Object.fromEntries(
    Object.entries(adapter.defaultVariables ?? {}).filter(([name]) => !process.env[name]),
  )
  let pendingSpawn: Promise<AgentProcess> | undefined

  const spawn: ProcessOptions['spawn'] = async (args, adapterVariables) => {
    signal.throwIfAborted()
    const program = findProgram(adapter.program)
    if (!program) throw new Error(describeMissingProgram(adapter.program))
    if (pendingSpawn) throw new Error(`The ${adapter.name} adapter called spawn() more than once.`)
    pendingSpawn = spawnAgent(ctx.kernel, {
      program,
      args,
      directory,
      wakeId,
      configPath,
      credentialVariables: adapter.credentialVariables,
      variables: { ...defaultVariables, ...agent.variables, ...variables, ...adapterVariables },
      exitsWithService: true,
    })
    const { stdin, stdout } = await pendingSpawn
    return createJsonProcess(stdin, stdout, { onOverflow })
  }

  const abortRejection = Promise.withResolvers<never>()
  const handleAbort = (): void => abortRejection.reject(signal.reason)
  try {
    signal.throwIfAborted()
    const referenceError = config.getReferenceError(configPath)
    if (referenceError) throw new Error(referenceError)
    signal.addEventListener('abort', handleAbort)
    const result = await Promise.race([start({ extraArgs, credentials, spawn }), abortRejection.promise])
    return { result, agentProcess: await pendingSpawn, secrets }
  } catch (error) {
    signal.removeEventListener('abort', handleAbort)
    const agentProcess = await pendingSpawn?.catch(() => undefined)
    const failure = signal.aborted ? undefined : await explainError(error, agentProcess)
    await agentProcess?.terminate()
    throw failure ? createSessionError({ ...failure, message: formatError(failure.message, secrets) }) : signal.reason
  } finally {
    signal.removeEventListener('abort', handleAbort)
  }
}
