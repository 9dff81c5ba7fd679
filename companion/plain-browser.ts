// Chromium on the companion's profile with no automation attached, for the owner to sign in.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import type { LaunchSettings } from '../plugins/contracts/index.ts'
import { signalProcessTree } from '../plugins/lib/processes.ts'
import { captureTail } from '../plugins/lib/text.ts'

/** An exit within this period counts as a startup failure. */
const STARTUP_WINDOW_MS = 1500
const EXIT_GRACE_MS = 10_000
const MAX_OUTPUT_LENGTH = 4000

export interface PlainBrowser {
  startedAt: number
  exited: Promise<unknown>
  /** Sends SIGINT so that Chromium saves its cookies, then SIGKILL after `EXIT_GRACE_MS`. */
  close(): Promise<void>
}

function buildPlainBrowserArgs(profileDirectory: string, launch: LaunchSettings, isRoot: boolean): string[] {
  return [
    `--user-data-dir=${profileDirectory}`,
    '--no-first-run',
    '--no-default-browser-check',
    // Playwright passes these two. With another key store, it could not decrypt the cookies of this sign-in.
    '--password-store=basic',
    '--use-mock-keychain',
    ...(isRoot ? ['--no-sandbox'] : []),
    ...launch.args,
    launch.origin,
  ]
}

/** Rejects, with Chromium's output, if it exits within `STARTUP_MS`. */
export async function launchPlainBrowser(profileDirectory: string, launch: LaunchSettings): Promise<PlainBrowser> {
  const args = buildPlainBrowserArgs(profileDirectory, launch, process.getuid?.() === 0)
  const child = spawn(launch.executable, args, { stdio: ['ignore', 'pipe', 'pipe'] })
  const getOutput = captureTail([child.stdout, child.stderr], MAX_OUTPUT_LENGTH)
  const exited = once(child, 'exit')
  const earlyExit = await Promise.race([exited, sleep(STARTUP_WINDOW_MS)])
  if (earlyExit) throw new Error(`it exited with ${earlyExit[0] ?? earlyExit[1]}\n${getOutput()}`)

  async function close(): Promise<void> {
    // Chromium treats SIGINT as Quit, and SIGTERM as the end of the desktop session.
    child.kill('SIGINT')
    const timer = setTimeout(() => void signalProcessTree(child.pid!, 'SIGKILL'), EXIT_GRACE_MS)
    await exited.finally(() => clearTimeout(timer))
  }
  return { startedAt: Date.now(), exited, close }
}
