// Spawns one tunnel-client process and records its recent output.
import { rmSync } from 'node:fs'
import type { Readable } from 'node:stream'
import type { SpawnProgram } from '../../../contracts/index.ts'
import { readLines } from '../../../lib/lines.ts'
import { maskSecrets, formatNotInstalledError, type LaunchOptions } from './launch.ts'

/** Longer output lines are discarded. */
const MAX_LINE_LENGTH = 64 * 1024
const MAX_RECENT_LINES = 3
const MAX_RECENT_LINE_LENGTH = 300

export interface ClientProcess {
  /** Resolves with the exit reason. */
  exitReason: Promise<string>
  /** Returns the last `MAX_RECENT_LINES` lines, with secrets masked. */
  getRecentOutput(): string[]
  stop(): Promise<unknown>
}

export function startClient(
  start: SpawnProgram,
  { command, args, env, urlFile, secrets }: LaunchOptions,
): ClientProcess {
  rmSync(urlFile, { force: true })
  const child = start({ command, args, env })

  let lines: string[] = []
  async function recordLines(output: Readable): Promise<void> {
    for await (const line of readLines(output, { maxLength: MAX_LINE_LENGTH, onOverflow: () => {} })) {
      const maskedLine = maskSecrets(line.trim(), secrets)
      if (maskedLine) lines = [...lines, maskedLine.slice(0, MAX_RECENT_LINE_LENGTH)].slice(-MAX_RECENT_LINES)
    }
  }
  // Reading ends with an error when the streams are destroyed at exit.
  const recording = Promise.allSettled([child.stdout, child.stderr].map(recordLines))

  const exitReason = child.exited.then(async ({ code, description }) => {
    await recording
    if (code === 'ENOENT') return formatNotInstalledError(command)
    return `${code ? `The program "${command}"` : 'tunnel-client'} ${description}.`
  })

  return {
    exitReason,
    getRecentOutput: () => lines,
    stop: child.stop,
  }
}
