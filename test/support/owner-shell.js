// Runs the built command with a temporary HOME, and a data directory whose service `backchannel mcp` may start.
import { mkdirSync, realpathSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { execa } from 'execa'
import { expect, onTestFinished } from 'vitest'
import { packageRoot } from '../../plugins/lib/package.ts'
import { createServiceClients } from './clients.js'
import { killAndWait } from './processes.js'
import { withFreePorts, createTempDirectory, writeTestFile } from './directories.js'

export const MAIN = join(packageRoot, 'dist/service/main.js')

export function createSubdirectory(parent, name) {
  mkdirSync(join(parent, name), { recursive: true })
  return realpathSync(join(parent, name))
}

/** `env` is a whole environment. The default has no agent on its PATH. */
export function createOwnerShell(env = { HOME: createTempDirectory(), PATH: createTempDirectory() }, config = {}) {
  const home = env.BACKCHANNEL_HOME ?? createSubdirectory(env.HOME, '.backchannel')
  writeTestFile(home, 'config.json', withFreePorts(config))
  const clients = createServiceClients(home)
  const getPid = async () => (await clients.act('service.status')).pid
  const isRunning = () => getPid().then(Boolean, () => false)

  /** Stops the service that `backchannel mcp` started on this data directory. */
  async function stopService(signal = 'SIGKILL') {
    if (!(await isRunning())) return
    const { origin } = clients.agent()
    process.kill(await getPid(), signal)
    await expect.poll(isRunning).toBe(false)
    // An exiting process briefly continues to accept connections, and then resets them.
    const getConnectionErrorCode = () => fetch(origin).catch(({ cause }) => cause?.code)
    await expect.poll(getConnectionErrorCode).toBe('ECONNREFUSED')
  }
  onTestFinished(() => stopService())

  function run(args, options) {
    const execaOptions = {
      cwd: env.HOME,
      extendEnv: false,
      reject: false,
      ...options,
      env: { ...env, ...options?.env },
    }
    const child = execa(process.execPath, [MAIN, ...args], execaOptions)
    onTestFinished(() => killAndWait(child, 'SIGKILL'))
    return child
  }

  function write(path, content) {
    createSubdirectory(env.HOME, dirname(path))
    writeTestFile(env.HOME, path, content)
  }
  const listChats = async () => (await clients.act('chat.list')).chats
  return { ...clients, env, run, write, chats: listChats, pid: getPid, isRunning, stopService }
}
