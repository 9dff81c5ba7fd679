// The Chromium path and the stopped flag. Stored in a file, because CLI commands must work without the service.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { BackchannelError } from '../../../../kernel/index.ts'

export interface Installation {
  executable: string
  /** Set by `browser stop`, and cleared only when the owner starts the browser. */
  isStopped: boolean
}

const CHROMIUM_CANDIDATES = [
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  String.raw`C:\Program Files\Google\Chrome\Application\chrome.exe`,
]

export const getBrowserDirectory = (home: string): string => join(home, 'browser')
const getInstallationPath = (directory: string): string => join(directory, 'installation.json')

/** Treats an unreadable file as missing, so that `browser install` rewrites it. */
export function readInstallation(directory: string): Installation | undefined {
  try {
    return existsSync(getInstallationPath(directory))
      ? JSON.parse(readFileSync(getInstallationPath(directory), 'utf8'))
      : undefined
  } catch {
    return undefined
  }
}

export function saveInstallation(directory: string, installation: Installation): void {
  mkdirSync(directory, { recursive: true, mode: 0o700 })
  // The service and a CLI command can write concurrently, so the temporary name includes the pid.
  const temporaryFile = `${getInstallationPath(directory)}.${process.pid}`
  writeFileSync(temporaryFile, `${JSON.stringify(installation)}\n`, { mode: 0o600, flush: true })
  renameSync(temporaryFile, getInstallationPath(directory))
}

/** Resolves `configuredExecutable` or, without one, the first of `CHROMIUM_CANDIDATES` that is installed. */
export async function findChromium(configuredExecutable: string | undefined): Promise<string | undefined> {
  const { default: which } = await import('which')
  const executable = (configuredExecutable ? [configuredExecutable] : CHROMIUM_CANDIDATES)
    .map((name) => which.sync(name, { nothrow: true }))
    .find(Boolean)
  if (executable || !configuredExecutable) return executable ?? undefined
  const message = `agentChat.automation.browser.executable: ${configuredExecutable} is not an executable file.`
  throw new BackchannelError('not_found', 'browser_missing', message)
}
