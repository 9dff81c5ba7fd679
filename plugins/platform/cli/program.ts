import { Command as Program, CommanderError } from 'commander'
import { isBackchannelError, getErrorMessage, type PluginContext } from '../../../kernel/index.ts'
import { version } from '../../lib/package.ts'
import { ShutdownRequested, StartupMessages, type Command, type CommandContext } from '../../contracts/index.ts'
import { exemptLoopbackFromGlobalProxy } from '../../lib/global-proxy.ts'
import { findStableNodePath } from '../../lib/node-path.ts'
import { retainBundleChunks } from './bundle-chunks.ts'
import { createLocalClient } from './local-client.ts'
import { createServiceClient } from './service-client.ts'

/** SIGHUP is sent when the terminal closes. SIGBREAK is Ctrl-Break on Windows. */
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGBREAK'] as const

const printLine = (text: string): void => void process.stdout.write(`${text}\n`)

/** Keeps the process id, environment and output, so that a terminal or a service manager still supervises the service. */
function replaceProcess(): void {
  const nodePath = findStableNodePath()
  process.execve!(nodePath, [nodePath, ...process.execArgv, ...process.argv.slice(1)])
}

/** Registers the commands of all plugins, runs the one that `argv` selects, and returns the exit code. */
export async function runProgram(ctx: PluginContext, argv: string[]): Promise<number> {
  const { kernel } = ctx
  exemptLoopbackFromGlobalProxy()
  const client = createServiceClient(kernel)
  let isRestart = false
  const context: Omit<CommandContext, 'args' | 'options' | 'repeatedOptions'> = {
    ...client,
    reachOrOpen: (services) =>
      client.reach('owner').then(
        () => client,
        () => createLocalClient(ctx, services),
      ),
    kernel,
    print: printLine,
    async serve() {
      // A write error on stdout or stderr (ENOSPC, EPIPE) must not terminate the service.
      for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {})
      // An uncaught exception in a plugin must not terminate it either. Transactions are synchronous, so none stays
      // open.
      process.on('uncaughtException', (err) => ctx.log.error({ err }, 'uncaught exception'))
      await kernel.start()
      retainBundleChunks()
      const paragraphs = ctx.all(StartupMessages).map((getGreeting) => getGreeting())
      for (const text of [`Backchannel ${version} is running. Ctrl-C stops it.`, ...paragraphs]) printLine(`${text}\n`)
    },
    // The listeners are never removed, because npm forwards a SIGINT that this process has already received.
    interrupted: () =>
      new Promise((resolve) => {
        for (const signal of STOP_SIGNALS) process.on(signal, resolve)
        ctx.on(ShutdownRequested, (shutdown) => {
          isRestart = shutdown.isRestart
          resolve()
        })
      }),
  }

  const program = new Program('backchannel')
    .description('A private, durable line between you and your long-running agents.')
    .version(version)
    .option('--config <file>', 'the config file (default: config.json in the data directory)')
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('Run `backchannel --help` for the commands.')
    .exitOverride()
  function registerCommand(command: Command): void {
    const [, groupName, usage = command.usage] = /^([\w-]+) ([\w-].*)/.exec(command.usage) ?? []
    const { description: summary, options = {} } = command.describe?.(kernel) ?? command
    const subcommand = (groupName ? getOrCreateGroup(program, groupName) : program).command(usage).description(summary)
    if (groupName)
      subcommand.parent!.description(subcommand.parent!.commands.map((sibling) => sibling.name()).join(', '))
    for (const [flags, description] of Object.entries(options)) {
      // Commander's variadic options would consume the positional arguments that follow.
      if (flags.endsWith('...>')) subcommand.option(flags.replace('...', ''), description, appendValue)
      else subcommand.option(flags, description)
    }
    subcommand.action(() =>
      command.run({
        ...context,
        args: subcommand.args,
        options: subcommand.opts(),
        repeatedOptions: subcommand.opts(),
      }),
    )
  }

  for (const { name, commands = [] } of kernel.plugins) {
    try {
      for (const command of commands) registerCommand(command as Command)
    } catch (error) {
      process.stderr.write(`A command of the plugin "${name}" was not registered: ${getErrorMessage(error)}\n`)
    }
  }

  try {
    await program.parseAsync(argv, { from: 'user' })
    if (isRestart) process.once('exit', replaceProcess)
    return 0
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode
    if (!isBackchannelError(error)) throw error
    process.stderr.write(`${error.message}\n`)
    return 1
  }
}

const appendValue = (value: string, previousValues: string[] = []): string[] => [...previousValues, value]

const getOrCreateGroup = (program: Program, name: string): Program =>
  program.commands.find((command) => command.name() === name) ?? program.command(name)
