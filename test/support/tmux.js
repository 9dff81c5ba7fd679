// Runs an interactive program in a tmux server of its own.
import { join } from 'node:path'
import { execa } from 'execa'
import { onTestFinished } from 'vitest'
import { createTempDirectory } from './directories.js'
import { setTimeout as sleep } from 'node:timers/promises'

const SCREEN_TIMEOUT_MS = 180_000
const SCREEN_INTERVAL_MS = 150

/** `env` is the program's whole environment. Outside a test, pass `registerCleanup`. */
export async function startTerminal(argv, { cwd, env }, registerCleanup = onTestFinished) {
  const socketPath = join(createTempDirectory({}, registerCleanup), 'tmux')
  const options = { cwd, env: { ...env, LANG: 'C.UTF-8' }, extendEnv: false }
  const runTmux = async (...args) =>
    (await execa('tmux', ['-S', socketPath, '-f', '/dev/null', ...args], options)).stdout
  const paneArgs = ['-d', '-x', '150', '-y', '60', '-P', '-F', '#{pane_pid}']
  const pid = Number(await runTmux('new-session', ...paneArgs, '--', 'env', ...argv))
  // The server exits with its only program.
  registerCleanup(() => runTmux('kill-server').catch(() => {}))

  const readScreen = () => runTmux('capture-pane', '-p')
  const pressKey = (key) => runTmux('send-keys', key)

  async function waitForScreen(isMatch, description) {
    const deadline = Date.now() + SCREEN_TIMEOUT_MS
    for (let screen = await readScreen(); !isMatch(screen); screen = await readScreen()) {
      if (Date.now() > deadline) throw new Error(`Timed out waiting for ${description} on this screen:\n${screen}`)
      await sleep(SCREEN_INTERVAL_MS)
    }
  }
  const waitForText = (text) => waitForScreen((screen) => screen.includes(text), `"${text}"`)
  const waitForNoText = (text) => waitForScreen((screen) => !screen.includes(text), `the removal of "${text}"`)

  async function submitPrompt(text) {
    await runTmux('set-buffer', text, ';', 'paste-buffer', '-p')
    const inputPattern = new RegExp(`^[❯›]\\s${RegExp.escape(text)}`, 'm')
    await waitForScreen((screen) => inputPattern.test(screen), `the input "${text}"`)
    await pressKey('Enter')
  }
  return { pid, readScreen, waitForText, waitForNoText, pressKey, submitPrompt }
}
