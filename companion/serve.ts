import { existsSync, rmSync, watch } from 'node:fs'
import { dirname, join } from 'node:path'
import { COMPANION_FILE } from '../plugins/contracts/companion.ts'
import { writeFileAtomically } from '../plugins/lib/atomic-write.ts'
import type { Caller, Job } from './jobs.ts'
import { openStore } from './store.ts'
import { createCompanionContext, type CompanionContext } from './context.ts'
import { UnsentError } from './errors.ts'
import { listen, type Handlers } from './server.ts'
import { startLogin, openBrowser } from './sign-in.ts'
import { unblockConversation } from './unblock.ts'
import { inspectOpenPage, refreshConnector, refreshModels } from './maintenance.ts'
import { runWake } from './wake.ts'
import { createWindow } from './window.ts'

/** Resolves once the server is listening, or immediately if another companion has locked `directory`. */
export async function startServer(directory: string, version: string): Promise<void> {
  const store = openStore(directory)
  if (!store) return
  const addressFile = join(directory, COMPANION_FILE)
  const onChange = (): void => server.broadcastState()
  const context = createCompanionContext({ store, window: createWindow(directory, onChange), version, onChange })
  const shutdownController = new AbortController()
  let isDataDirectoryRemoved = false

  /** Waits for a job that has clicked Send to finish its hold, then closes Chromium gracefully to save its cookies. */
  async function quit(): Promise<never> {
    shutdownController.abort(new UnsentError('cooldown', 'The browser was stopped before Send.', 1000))
    await context.jobs.waitUntilIdle()
    await context.window.close().catch(() => {})
    if (!isDataDirectoryRemoved) rmSync(addressFile, { force: true })
    process.exit(0)
  }

  const withShutdownSignal = (caller: Caller): Caller => ({
    ...caller,
    signal: AbortSignal.any([caller.signal, shutdownController.signal]),
    hasCancelled: () => caller.hasCancelled() || shutdownController.signal.aborted,
  })
  const createJobHandler = (work: (context: CompanionContext, job: Job) => Promise<unknown>) => (caller: Caller) =>
    context.jobs
      .run(withShutdownSignal(caller), async (job) => {
        await work(context, job)
      })
      .catch((error: unknown) => {
        context.recordFailure(error)
        throw error
      })

  const handlers: Handlers = {
    wake: (caller, wakeRequest) => runWake(context, withShutdownSignal(caller), wakeRequest),
    unblock: (caller, { conversationId }) => unblockConversation(context, withShutdownSignal(caller), conversationId),
    recover: (_, { id }) => context.jobs.waitUntilIdle().then(() => store.get('wake', id)),
    open: createJobHandler(openBrowser),
    login: createJobHandler(startLogin),
    refreshModels: createJobHandler(refreshModels),
    refreshConnector: createJobHandler(refreshConnector),
    inspect: (caller) => inspectOpenPage(context, caller),
    quit,
  }
  const server = await listen(handlers, context.getState)
  writeFileAtomically(addressFile, JSON.stringify(server.address))
  // Exit if the data directory is deleted or renamed: without `addressFile`, no command could stop this process.
  watch(dirname(directory), (event) => {
    if (event !== 'rename' || isDataDirectoryRemoved || existsSync(addressFile)) return
    isDataDirectoryRemoved = true
    void quit()
  })
  process.on('SIGTERM', () => void quit()).on('SIGINT', () => void quit())
  process.on('unhandledRejection', (error) => console.error(error))
}
