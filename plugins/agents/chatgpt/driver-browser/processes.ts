// Spawns the child processes that load Playwright, so that the service never loads it.
import { fork } from 'node:child_process'
import { closeSync, openSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { BackchannelError, type Kernel } from '../../../../kernel/index.ts'
import { packageRoot } from '../../../lib/package.ts'
import type { CompanionTask } from '../../../contracts/index.ts'
import { buildChildEnvironment, type Environment } from '../../../lib/child-environment.ts'

export const createBrowserError = (message: string): BackchannelError =>
  new BackchannelError('conflict', 'browser_failed', message)

export const getManagedChromiumDirectory = (directory: string): string => join(directory, 'chromium')

export function resolvePlaywrightDirectory(): string {
  try {
    return dirname(createRequire(join(packageRoot, 'package.json')).resolve('playwright-core/package.json'))
  } catch {
    throw createBrowserError(
      'The optional package playwright-core is missing. Install Backchannel again without omitting it.',
    )
  }
}

function buildPlaywrightEnvironment(directory: string, kernel: Pick<Kernel, 'config' | 'plugins'>): Environment {
  // Playwright's debug output would put prompts in the log.
  const variables = {
    PLAYWRIGHT_BROWSERS_PATH: getManagedChromiumDirectory(directory),
    DEBUG: undefined,
    PWDEBUG: undefined,
  }
  return buildChildEnvironment(kernel, { variables })
}

/** For the `serve` task, the child is detached and outlives this process. */
export function runCompanion<Result>(
  directory: string,
  task: CompanionTask,
  kernel: Pick<Kernel, 'config' | 'plugins'>,
): Promise<Result> {
  const isDaemon = task.name === 'serve'
  const log = isDaemon ? openSync(join(directory, 'companion.log'), 'a', 0o600) : 'ignore'
  const child = fork(join(packageRoot, 'dist/service/companion.js'), {
    detached: isDaemon,
    execArgv: [],
    stdio: ['ignore', log, log, 'ipc'],
    env: buildPlaywrightEnvironment(directory, kernel),
  })
  if (log !== 'ignore') closeSync(log)
  child.unref()
  return new Promise((resolve, reject) => {
    child.on('message', ({ value, error }: { value: Result; error?: string }) =>
      error === undefined ? resolve(value) : reject(createBrowserError(error)),
    )
    child.on('error', reject)
    child.on('disconnect', () =>
      reject(createBrowserError(`The companion exited during startup. See ${join(directory, 'companion.log')}.`)),
    )
    child.send(task)
  })
}

/** Downloads the Chromium build that matches this Playwright version, and returns its path. */
export async function downloadChromium(
  directory: string,
  onProgress: (percent: number) => void,
  signal: AbortSignal | undefined,
  kernel: Pick<Kernel, 'config' | 'plugins'>,
): Promise<string> {
  const { execaNode } = await import('execa')
  const child = execaNode(join(resolvePlaywrightDirectory(), 'cli.js'), ['install', 'chromium', '--no-shell'], {
    env: buildPlaywrightEnvironment(directory, kernel),
    cancelSignal: signal,
    nodeOptions: [],
    ipc: false,
    all: true,
    reject: false,
  })
  let maxPercent = -1
  for await (const line of child) {
    // Report only increases: a second download (ffmpeg) restarts at 0%.
    const percent = Number(/(\d+)% of/.exec(line)?.[1])
    if (percent > maxPercent) {
      maxPercent = percent
      onProgress(percent)
    }
  }
  const { failed, all } = await child
  if (!failed) return runCompanion(directory, { name: 'locate' }, kernel)
  const cause = /Error: (.*)/.exec(all)?.[1] ?? 'the download failed'
  throw createBrowserError(
    `Chromium could not be downloaded: ${cause}\nInstall Chromium or Chrome yourself, and try again.`,
  )
}
