import { BackchannelError, type Kernel } from '../../../kernel/index.ts'
import {
  defineCommand,
  type Command,
  type CommandContext,
  type RemoteAgent,
  type SetupStep,
} from '../../contracts/index.ts'
import { formatCliCommand } from '../../lib/installation.ts'
import { listRemoteAgents } from '../../lib/local-agents.ts'
import { listClients, listLocalClients, type LocalClient } from './clients.ts'
import { runRelay } from './stdio/relay.ts'
import { FIRST_PROMPT_STEP } from './steps.ts'

export const mcpCommand = defineCommand({
  usage: 'mcp',
  description: 'serve MCP over stdio, starting the service if needed',
  run: runRelay,
})

const formatStep = ({ text, paste }: SetupStep): string =>
  paste ? `${text}\n\n${paste.replaceAll(/^/gm, '  ')}` : text

function printSteps(cli: CommandContext, steps: SetupStep[]): void {
  const linkStep = {
    text: 'Then talk with it at the link that this prints:',
    paste: formatCliCommand(cli.kernel, 'chat'),
  }
  cli.print([...steps, FIRST_PROMPT_STEP, linkStep].map(formatStep).join('\n\n'))
}

async function configureLocalClient(cli: CommandContext, { title, client }: LocalClient): Promise<void> {
  if (!cli.options.remove) return printSteps(cli, await client.connect(cli))
  await client.disconnect(cli.kernel)
  cli.print(`${title} no longer uses Backchannel, from its next start. Your chats stay.`)
}

async function printRemoteInstructions(cli: CommandContext, agent: RemoteAgent): Promise<void> {
  if (cli.options.remove) return cli.print(agent.removalInstructions)
  const endpoint = await cli.reach('agent').catch(() => undefined)
  printSteps(
    cli,
    agent.buildSetupSteps(cli.kernel, endpoint && { url: `${endpoint.origin}/mcp`, token: endpoint.token }),
  )
}

function describeConnectCommand(kernel: Kernel): Pick<Command, 'description' | 'options'> {
  const clientNames = listClients(kernel).map(({ name }) => name)
  const clientOptions = listLocalClients(kernel).flatMap(({ title, client }) =>
    Object.entries(client.options ?? {}).map(([flags, description]) => [flags, `for ${title}: ${description}`]),
  )
  return {
    description: `set up an agent: ${clientNames.join(', ')}`,
    options: { ...Object.fromEntries(clientOptions), '--remove': 'undo the setup' },
  }
}

export const connectCommand = defineCommand({
  usage: 'connect <client>',
  description: 'set up an agent',
  describe: describeConnectCommand,
  async run(cli) {
    const { kernel, args } = cli
    const clientName = args[0]!.toLowerCase()
    const localClient = listLocalClients(kernel).find(({ name }) => name === clientName)
    if (localClient) return configureLocalClient(cli, localClient)
    const remoteAgent = listRemoteAgents(kernel).find(({ name }) => name === clientName)
    if (remoteAgent) return printRemoteInstructions(cli, remoteAgent)
    const clientNames = listClients(kernel).map(({ name }) => name)
    const message = `There is no client "${args[0]}". Choose from: ${clientNames.join(', ')}. Any other can run \`${formatCliCommand(kernel, 'mcp')}\` as a stdio server.`
    throw new BackchannelError('invalid', 'unknown_client', message)
  },
})
