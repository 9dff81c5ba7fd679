import type { Readable, Writable } from 'node:stream'
import { service } from '../../kernel/index.ts'

export interface SpawnOptions {
  command: string
  args: string[]
  /** The complete environment: nothing is inherited. */
  env: Record<string, string | undefined>
  cwd?: string
  /** Runs `command` as a line of the system's shell. */
  isShellCommand?: boolean
  /** A unique id, which descendants inherit. Those that leave the process group are then terminated too. */
  marker?: string
}

/** How a process exited. `code` is set if it failed to spawn, such as `ENOENT`. */
export interface ProgramExit {
  code?: string
  /** Absent if the process was ended by a signal. */
  exitCode?: number
  /** A phrase shown to the owner after the program's name: "exited with code 1". */
  description: string
}

/** Consume both `stdout` and `stderr`, or the process blocks when a pipe buffer is full. */
export interface RunningProgram {
  stdin: Writable
  stdout: Readable
  stderr: Readable
  /** Resolves when the process and all its descendants have exited. Never rejects. */
  exited: Promise<ProgramExit>
  /** SIGTERM, then SIGKILL after two seconds. */
  stop(): Promise<ProgramExit>
}

/** Runs child processes that must not outlive the service, even if the service is killed. */
export interface Programs {
  /** Resolves with a synchronous spawn function, so that a caller has the handle as soon as the process exists. */
  loadSpawner(): Promise<SpawnProgram>
  /** Terminates the processes that inherited `marker`, as after the service was killed. */
  terminateMarked(marker: string): Promise<void>
}

export type SpawnProgram = (launch: SpawnOptions) => RunningProgram

export const Programs = service<Programs>('programs@2')
