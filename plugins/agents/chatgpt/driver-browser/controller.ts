// Installs, starts and stops the companion. The service and each CLI command have their own controller.
import { setTimeout as sleep } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { BackchannelError, getErrorMessage, type Kernel } from '../../../../kernel/index.ts'
import { version } from '../../../lib/package.ts'
import {
  COMPANION_PROTOCOL,
  type BrowserModel,
  type BrowserStatus,
  type CompanionCalls,
} from '../../../contracts/index.ts'
import { buildCompanionSettings, type BrowserConfig } from './config.ts'
import {
  findChromium,
  getBrowserDirectory,
  readInstallation,
  saveInstallation,
  type Installation,
} from './installation.ts'
import { connectToCompanion, readAddress, type CallOptions, type CompanionConnection } from './connection.ts'
import {
  createBrowserError,
  downloadChromium,
  getManagedChromiumDirectory,
  resolvePlaywrightDirectory,
  runCompanion,
} from './processes.ts'

const QUIT_TIMEOUT_MS = 20_000

const STATUS_MESSAGES = {
  not_installed:
    'The browser companion is not installed. Install it in Settings → Browser, or run: backchannel browser install',
  installing: 'Chromium is being downloaded.',
  stopped: 'The browser is stopped. Start it in Settings → Browser, or run: backchannel browser start',
  starting: 'The browser companion is not running yet.',
  running: 'The browser companion is running.',
  incompatible: 'The running companion belongs to another version of Backchannel. Stop the browser and start it again.',
}

interface ControllerOptions {
  kernel: Pick<Kernel, 'home' | 'config' | 'plugins'>
  getConfig(): BrowserConfig
  onChange?: () => void
  /** Called when the connection closes. `ensureRunning` determines whether the companion should be restarted. */
  onDisconnect?: () => void
}

export function createController({ kernel, getConfig, onChange = () => {}, onDisconnect }: ControllerOptions) {
  const directory = getBrowserDirectory(kernel.home)
  let installation = readInstallation(directory)
  let connection: CompanionConnection | undefined
  let startError: string | undefined
  let unresponsiveError: string | undefined
  let installError: string | undefined
  let percent: number | undefined
  let models: BrowserModel[] = []
  let queueTail: Promise<unknown> = Promise.resolve()

  const getSettings = () =>
    buildCompanionSettings(getConfig(), getConfig().browser.executable ?? installation?.executable ?? '')
  const shouldRun = (): boolean => !!installation && !installation.isStopped

  /** Serialises operations. Rereads installation.json before each, because another process may have changed it. */
  function runExclusive<T>(work: () => Promise<T>): Promise<T> {
    const result = queueTail
      .then(() => {
        installation = readInstallation(directory)
        return work()
      })
      .finally(onChange)
    queueTail = result.catch(() => {})
    return result
  }

  function updateInstallation(changes: Partial<Installation>): void {
    if (!installation && !changes.executable)
      throw new BackchannelError('conflict', 'browser_missing', STATUS_MESSAGES.not_installed)
    installation = { isStopped: false, ...installation, ...changes } as Installation
    saveInstallation(directory, installation)
  }

  async function formatUnresponsiveError(): Promise<string> {
    const pid = (await readAddress(directory))?.pid
    return `A companion has locked ${directory} and is not responding. End ${pid ? `process ${pid}` : 'it'}.`
  }

  async function attach(): Promise<CompanionConnection | undefined> {
    await connection?.probe()
    if (connection || !installation) return connection
    const result = await connectToCompanion(directory, onChange)
    connection = result === 'unresponsive' ? undefined : result
    unresponsiveError = result === 'unresponsive' ? await formatUnresponsiveError() : undefined
    if (connection) startError = undefined
    void connection?.closed.then(() => {
      models = connection?.state.models ?? models
      connection = undefined
      onDisconnect?.()
    })
    return connection
  }

  async function attachOrSpawn(): Promise<void> {
    if (await attach()) return
    if (unresponsiveError) throw createBrowserError(unresponsiveError)
    try {
      await runCompanion(directory, { name: 'serve', directory, version }, kernel)
      // Another process may have spawned a companion concurrently, and it may not be listening yet.
      for (let attemptCount = 0; !(await attach()); attemptCount++) {
        if (attemptCount === 3) throw createBrowserError(await formatUnresponsiveError())
        await sleep(300)
      }
    } catch (error) {
      startError = getErrorMessage(error)
      throw error
    }
  }

  function startCompanion(): Promise<void> {
    return runExclusive(() => {
      updateInstallation({ isStopped: false })
      return attachOrSpawn()
    })
  }

  function deriveState(errorMessage: string | undefined): BrowserStatus['state'] {
    if (percent !== undefined) return 'installing'
    if (!installation) return 'not_installed'
    if (installation.isStopped && !unresponsiveError) return 'stopped'
    if (errorMessage) return 'failed'
    return connection ? 'running' : 'starting'
  }

  function getStatus(): BrowserStatus {
    const { session = 'unknown', isSigningIn, problem, notice, rateLimitedUntil, pid, launch } = connection?.state ?? {}
    const isCompatible = connection?.state.protocol === COMPANION_PROTOCOL
    const errorMessage = connection && !isCompatible ? STATUS_MESSAGES.incompatible : (unresponsiveError ?? startError)
    const state = deriveState(errorMessage)
    const isOutdated =
      connection?.state.version !== version || (!!launch && !isDeepStrictEqual(launch, getSettings().launch))
    return {
      state,
      text: state === 'failed' ? errorMessage! : STATUS_MESSAGES[state],
      percent,
      pid,
      session,
      isSigningIn,
      problem: installError ?? problem,
      notice,
      rateLimitedUntil,
      needsRestart: !!connection && isOutdated,
      models: isCompatible ? connection!.state.models : models,
    }
  }

  async function callCompanion<Name extends keyof CompanionCalls>(
    name: Name,
    input?: Parameters<CompanionCalls[Name]>[0],
    options?: CallOptions,
  ) {
    if (connection?.state.protocol !== COMPANION_PROTOCOL) throw createBrowserError(getStatus().text)
    return connection.call(name, input, getSettings(), options)
  }

  function setProgress(downloadedPercent: number): void {
    percent = downloadedPercent
    onChange()
  }

  return {
    getStatus,
    callCompanion,
    getSettings,
    isUnresponsive: (): boolean => !!unresponsiveError,
    /** Connects to a running companion, without starting one. */
    attach: () => runExclusive(attach),
    /** Starts a companion unless the owner has stopped it. Chromium itself is launched on demand. */
    ensureRunning: () => runExclusive<unknown>(() => (shouldRun() ? attachOrSpawn() : attach())),
    detach: (): void => connection?.close(),

    /** Preserves the profile, including its sign-in, and `isStopped`. */
    async install({ forceDownload = false, signal }: { forceDownload?: boolean; signal?: AbortSignal } = {}) {
      if (percent !== undefined) return
      try {
        installError = undefined
        resolvePlaywrightDirectory()
        const isManaged =
          forceDownload || readInstallation(directory)?.executable.startsWith(getManagedChromiumDirectory(directory))
        const configuredExecutable = getConfig().browser.executable
        if (forceDownload && configuredExecutable) {
          throw createBrowserError(
            'agentChat.automation.browser.executable would be used instead of a download. Unset it.',
          )
        }
        let executable = isManaged && !configuredExecutable ? undefined : await findChromium(configuredExecutable)
        if (!executable) {
          setProgress(0)
          executable = await downloadChromium(directory, setProgress, signal, kernel)
        }
        await runExclusive(async () => updateInstallation({ executable }))
      } catch (error) {
        installError = getErrorMessage(error)
        throw error
      } finally {
        percent = undefined
        onChange()
      }
    },

    async start(): Promise<void> {
      await startCompanion()
      await callCompanion('open')
    },

    async login(): Promise<void> {
      await startCompanion()
      await callCompanion('login')
    },

    stop: () =>
      runExclusive(async () => {
        if (!installation) return
        updateInstallation({ isStopped: true })
        const activeConnection = await attach()
        if (unresponsiveError) throw createBrowserError(unresponsiveError)
        if (!activeConnection) return
        // The companion has just responded, so `pid` has not been reused by another process.
        const timer = setTimeout(() => process.kill(activeConnection.state.pid, 'SIGKILL'), QUIT_TIMEOUT_MS)
        activeConnection.call('quit', undefined, getSettings()).catch(() => {})
        await activeConnection.closed
        clearTimeout(timer)
      }),
  }
}
export type CompanionController = ReturnType<typeof createController>
