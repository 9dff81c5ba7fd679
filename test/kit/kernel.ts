import { copyFileSync, cpSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pino } from 'pino'
import type { Kernel, Plugin } from '../../kernel/index.ts'
import { loadKernel } from '../../plugins/lib/host/load-kernel.ts'
import { defaultPlugins } from '../../plugins/index.ts'
import { createClients, type Clients, type Json } from './clients.ts'
import { createFakeClock, type FakeClock } from './fake-clock.ts'

export interface TestKernelOptions {
  /** Added to the default set. One with a built-in plugin's name replaces it. */
  plugins?: Plugin[]
  /** The content of config.json. `port` and `agentChat.port` default to ephemeral ports. */
  config?: Json
  /** The initial content of backchannel.db. By default, the first start creates it. */
  database?: Uint8Array
}

export interface TestKernel extends Clients {
  home: string
  kernel: Kernel
  clock: FakeClock
  /** The log records at level `info` or above. */
  logged: Json[]
  /** Replaces the config file. It applies within a second, or at a restart. */
  configure(config: Json): void
  start(): Promise<void>
  stop(): Promise<void>
  restart(): Promise<void>
  /** Restarts from a snapshot of the data directory taken before shutdown. `modifyFiles` runs before the start. */
  crash(modifyFiles?: () => void): Promise<void>
  /** Stops, and removes the data directory. */
  close(): Promise<void>
}

const removeDirectory = (path: string): void => rmSync(path, { recursive: true, force: true, maxRetries: 5 })

/** The production kernel and plugins in this process, on a real database file in a temporary directory, with a fake clock. */
export async function startTestKernel(options: TestKernelOptions = {}): Promise<TestKernel> {
  const { plugins = [], config = {}, database: initialDatabase } = options
  const home = mkdtempSync(join(tmpdir(), 'backchannel-'))
  const clock = createFakeClock()
  const logRecords: Json[] = []
  const log = pino({ level: 'info' }, { write: (line) => void logRecords.push(JSON.parse(line)) })
  const allPlugins = [
    ...new Map([...defaultPlugins, clock.plugin, ...plugins].map((plugin) => [plugin.name, plugin])).values(),
  ]
  const loadTestKernel = (): Promise<Kernel> => loadKernel({ home, plugins: allPlugins, log })

  function configure(next: Json): void {
    const configWithPorts = { port: null, ...next, agentChat: { port: null, ...next.agentChat } }
    writeFileSync(join(home, 'config.json'), JSON.stringify(configWithPorts))
  }

  configure(config)
  if (initialDatabase) writeFileSync(join(home, 'backchannel.db'), initialDatabase, { mode: 0o600 })
  const test: TestKernel = {
    ...createClients(home),
    home,
    kernel: await loadTestKernel(),
    clock,
    logged: logRecords,
    configure,
    async start() {
      test.kernel = await loadTestKernel()
      await test.kernel.start()
    },
    stop: () => test.kernel.stop(),
    restart: () => test.stop().then(test.start),
    async crash(modifyFiles) {
      const paths = [home, `${home}-generation`]
      for (const path of paths) cpSync(path, `${path}.crashed`, { recursive: true })
      await test.stop()
      // Keep the database's inode, since another one would count as a restore.
      const [database, snapshot] = [join(home, 'backchannel.db'), join(`${home}.crashed`, 'backchannel.db')]
      copyFileSync(snapshot, database)
      renameSync(database, snapshot)
      for (const path of paths) {
        removeDirectory(path)
        renameSync(`${path}.crashed`, path)
      }
      modifyFiles?.()
      await test.start()
    },
    async close() {
      await test.stop()
      removeDirectory(home)
      removeDirectory(`${home}-workspaces`)
      removeDirectory(`${home}-generation`)
    },
  }
  try {
    await test.kernel.start()
    // Fail fast: the service would run without the plugin under test, causing misleading assertion failures.
    const failedPlugin = test.kernel
      .status()
      .find(({ name, state }) => state === 'failed' && plugins.some((plugin) => plugin.name === name))
    if (failedPlugin) throw new Error(`The plugin "${failedPlugin.name}" failed: ${failedPlugin.reason}`)
  } catch (error) {
    await test.close()
    throw error
  }
  return test
}
