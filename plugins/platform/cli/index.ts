import { definePlugin } from '../../../kernel/index.ts'
import { Cli, defineCommand } from '../../contracts/index.ts'
import { runProgram } from './program.ts'
import { statusCommand } from './status.ts'

const serveCommand = defineCommand({
  usage: 'serve',
  description: 'run the service in this process',
  async run(cli) {
    const interruption = cli.interrupted()
    await cli.serve()
    await interruption
  },
})

export default definePlugin({
  name: 'cli',
  provides: Cli,
  commands: [serveCommand, statusCommand],
  setup: (ctx) => ({ run: (argv) => runProgram(ctx, argv) }),
})
