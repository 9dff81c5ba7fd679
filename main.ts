import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import demo from './examples/demo/index.ts'
import { BackchannelError, isBackchannelError } from './kernel/index.ts'
import { createLog } from './plugins/lib/host/log.ts'
import { loadKernel } from './plugins/lib/host/load-kernel.ts'
import { Chat, Cli, Db, Mcp, OwnerApi } from './plugins/contracts/index.ts'
import { defaultPlugins } from './plugins/index.ts'

/** `--config` is parsed before the other options, because the config determines the plugins and their commands. */
function parseConfigOption(): string | undefined {
  const { config } = parseArgs({ options: { config: { type: 'string' } }, strict: false }).values
  if (typeof config !== 'string') return undefined
  if (!existsSync(config)) throw new BackchannelError('not_found', 'invalid_config', `${resolve(config)}: no such file`)
  return config
}

async function main(): Promise<number> {
  const log = createLog(process.env.BACKCHANNEL_DEBUG ? 'debug' : 'info')
  // An unhandled rejection in one plugin must not terminate the service and disconnect every agent.
  process.on('unhandledRejection', (err) => log.error({ err }, 'unhandled promise rejection'))
  const kernel = await loadKernel({
    home: resolve(process.env.BACKCHANNEL_HOME || join(homedir(), '.backchannel')),
    configFile: parseConfigOption(),
    plugins: [...defaultPlugins, demo],
    required: [Cli, Db, Mcp, OwnerApi, Chat],
    log,
  })
  try {
    return await (await kernel.use(Cli)).run(process.argv.slice(2))
  } finally {
    await kernel.stop()
  }
}

const exitCode = await main().catch((error: unknown) => {
  console.error(isBackchannelError(error) ? error.message : error)
  return 1
})
// Exit even if a plugin leaked a handle, but flush piped stdout first.
process.stdout.write('', () => process.exit(exitCode))
