// An MCP transport over a child process. The SDK's stdio transport would orphan the children of a wrapper such as
// `npx`.
import { existsSync } from 'node:fs'
import { ReadBuffer, serializeMessage, type Transport } from '@modelcontextprotocol/client'
import { getErrorMessage } from '../../../kernel/index.ts'
import type { SpawnProgram } from '../../contracts/index.ts'
import { buildMinimalEnvironment } from '../../lib/child-environment.ts'
import { captureTail } from '../../lib/text.ts'
import type { StdioTarget } from './launch.ts'

const MAX_MESSAGE_BYTES = 32 * 1024 * 1024
const MAX_STDERR_LENGTH = 4000

export interface ServerProcess {
  transport: Transport
  /** Resolves with the exit reason after the process has exited. */
  exitReason: Promise<string>
  /** Returns the last `MAX_STDERR_LENGTH` characters of stderr. */
  getStderr(): string
}

export function startServerProcess(
  startProgram: SpawnProgram,
  { command, args, env, cwd }: StdioTarget,
): ServerProcess {
  if (!existsSync(cwd)) throw new Error(`The working directory ${cwd} does not exist.`)
  const child = startProgram({ command, args, cwd, env: buildMinimalEnvironment({ variables: env }) })
  const getStderr = captureTail([child.stderr], MAX_STDERR_LENGTH)
  let readError: string | undefined

  async function readMessages(): Promise<void> {
    const buffer = new ReadBuffer({ maxBufferSize: MAX_MESSAGE_BYTES })
    for await (const chunk of child.stdout) {
      try {
        buffer.append(chunk)
      } catch (error) {
        readError = `The server's stdout could not be read: ${getErrorMessage(error)}.`
        throw error
      }
      for (let message = readNextMessage(buffer); message; message = readNextMessage(buffer)) {
        transport.onmessage?.(message)
        // The SDK dispatches notifications one tick later than results, so it would drop progress that directly
        // precedes a result.
        if ('method' in message) await new Promise(setImmediate)
      }
    }
  }

  const transport: Transport = {
    start: async () => {},
    send: async (message) => void child.stdin.write(serializeMessage(message)),
    close: () => child.stop().then(() => {}),
  }

  const exitReason = Promise.all([child.exited, readMessages().catch(child.stop)]).then(([{ code, description }]) => {
    if (code === 'ENOENT') return `The program "${command}" was not found. Install it, or give its full path.`
    return readError ?? `${code ? `The program "${command}"` : 'The server'} ${description}.`
  })
  return { transport, exitReason, getStderr }
}

/** Skips invalid lines: some servers log to stdout, sometimes as JSON. */
function readNextMessage(buffer: ReadBuffer): ReturnType<ReadBuffer['readMessage']> {
  for (;;) {
    try {
      return buffer.readMessage()
    } catch {
      // `readMessage` has consumed the invalid line, so the loop continues with the next.
    }
  }
}
