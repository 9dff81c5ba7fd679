// Runs an agent's program for one query, outside any chat.
import { randomUUID } from 'node:crypto'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { ProcessOptions } from '../../../contracts/index.ts'
import type { SessionAgent } from './catalog.ts'
import { launchAdapter } from './launch.ts'
import type { Needs } from './state.ts'

const QUERY_TIMEOUT_MS = 30_000

/** Rejects like `launchAdapter`. Without `directory`, the program runs in an empty one. */
export async function runTemporaryProcess<T>(
  { ctx, backgroundProcesses }: Needs<'ctx' | 'backgroundProcesses'>,
  agent: SessionAgent,
  { signal, directory }: { signal: AbortSignal; directory?: string },
  query: (options: ProcessOptions) => Promise<T>,
): Promise<T> {
  // An empty directory has no project settings, which could run programs.
  const emptyDirectory = await mkdtemp(join(tmpdir(), 'backchannel-probe-'))
  try {
    const launchOptions = {
      directory: directory ?? emptyDirectory,
      wakeId: randomUUID(),
      variables: backgroundProcesses.markRun('probe'),
      signal: AbortSignal.any([signal, AbortSignal.timeout(QUERY_TIMEOUT_MS)]),
    }
    const { result, agentProcess } = await launchAdapter(ctx, agent, launchOptions, query)
    await agentProcess?.terminate()
    return result
  } finally {
    await rm(emptyDirectory, { recursive: true, force: true, maxRetries: 3 })
  }
}
