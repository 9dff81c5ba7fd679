// Runs one check command, with a timeout and bounded output.
import { stripVTControlCharacters } from 'node:util'
import type { Kernel } from '../../../kernel/index.ts'
import type { CheckResult, Clock, Programs } from '../../contracts/index.ts'
import { buildChildEnvironment } from '../../lib/child-environment.ts'
import { captureTail } from '../../lib/text.ts'

/** Every goal tool returns the output, and clients truncate a result above 10,000 characters. */
const MAX_OUTPUT_LENGTH = 4000

export interface CommandOptions {
  command: string
  directory: string
  timeoutMinutes: number
  marker: string
  signal: AbortSignal
}

function formatOutput(output: string): string {
  const text = stripVTControlCharacters(output).replaceAll(/[^\P{Cc}\n\t]/gu, '')
  return (text.length > MAX_OUTPUT_LENGTH ? `…${text.slice(1 - MAX_OUTPUT_LENGTH)}` : text).toWellFormed()
}

/** Resolves when the process tree has ended. If `signal` aborts, ends the tree and rejects with its reason. */
export async function runCommand(
  { kernel, clock, programs }: { kernel: Kernel; clock: Clock; programs: Programs },
  { command, directory, timeoutMinutes, marker, signal }: CommandOptions,
): Promise<Omit<CheckResult, 'revision'>> {
  const spawnProgram = await programs.loadSpawner()
  signal.throwIfAborted()
  // `BACKCHANNEL_HOME` locates the tokens.
  const env = buildChildEnvironment(kernel, { variables: { PWD: directory, BACKCHANNEL_HOME: undefined } })
  const startedAt = clock.now()
  const program = spawnProgram({ command, args: [], isShellCommand: true, cwd: directory, env, marker })
  program.stdin.on('error', () => {}).end()
  // Escape sequences are removed afterwards, so more is kept than is returned.
  const getOutput = captureTail([program.stdout, program.stderr], 8 * MAX_OUTPUT_LENGTH)

  let hasTimedOut = false
  const stopProgram = (): void => void program.stop()
  const cancelTimeout = clock.after(timeoutMinutes * 60_000, () => {
    hasTimedOut = true
    stopProgram()
  })
  signal.addEventListener('abort', stopProgram)
  const exit = await program.exited
  cancelTimeout()
  signal.removeEventListener('abort', stopProgram)
  signal.throwIfAborted()

  return {
    command,
    // A command may handle SIGTERM by exiting with code 0.
    exitCode: hasTimedOut ? null : (exit.exitCode ?? null),
    description: hasTimedOut ? `timed out after ${timeoutMinutes} min` : exit.description,
    output: formatOutput(getOutput()),
    durationMs: Math.max(0, Math.round(clock.now() - startedAt)),
  }
}
