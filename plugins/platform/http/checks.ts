import { once } from 'node:events'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { getErrorMessage } from '../../../kernel/index.ts'
import { defineCheck, type CommandContext, type Finding } from '../../contracts/index.ts'
import { readOrGenerateToken } from './endpoint-file.ts'

interface ListenerSpec {
  side: 'agent' | 'owner'
  name: string
  portKey: string
  endpointFileName: string
  port: number | null
}

async function findBindError(port: number): Promise<NodeJS.ErrnoException | undefined> {
  const server = createServer().listen(port, '127.0.0.1')
  return once(server, 'listening')
    .then(() => once(server.close(), 'close'))
    .then(
      () => undefined,
      (error) => error,
    )
}

async function checkListener(
  cli: CommandContext,
  { side, name, portKey, endpointFileName, port }: ListenerSpec,
): Promise<Finding[]> {
  const runningEndpoint = await cli.reach(side).catch(() => undefined)
  const findings: Finding[] = runningEndpoint
    ? [{ state: 'ok', text: `${name} responds at ${runningEndpoint.origin}.` }]
    : []
  try {
    readOrGenerateToken(join(cli.kernel.home, endpointFileName))
  } catch {
    const text = `${join(cli.kernel.home, endpointFileName)} does not contain a valid token.`
    return [{ state: 'problem', text, remedy: 'Delete it. A new token is generated at the next start.' }]
  }
  // If the config file is invalid, the port is unknown, and the config check reports the error.
  if (cli.kernel.config.error || runningEndpoint?.port === port) return findings
  if (port === null) return runningEndpoint ? findings : [{ state: 'ok', text: `${name} will use any free port.` }]

  const error = await findBindError(port)
  if (!error) return [...findings, { state: 'ok', text: `${name} will listen on port ${port}, which is free.` }]
  const cause = error.code === 'EADDRINUSE' ? 'another process is using it' : getErrorMessage(error)
  const remedy = `Stop that process, or choose another port: \`backchannel config set ${portKey} <port>\`.`
  return [...findings, { state: 'problem', text: `${name} cannot listen on port ${port}: ${cause}.`, remedy }]
}

export const portsCheck = defineCheck({
  name: 'ports',
  async run(cli) {
    const { port, agentChat } = cli.kernel.config.saved as {
      port: ListenerSpec['port']
      agentChat: { port: ListenerSpec['port']; enabled: boolean }
    }
    const agent: ListenerSpec = {
      side: 'agent',
      name: 'The MCP server',
      portKey: 'port',
      endpointFileName: 'agent.json',
      port,
    }
    const owner: ListenerSpec = {
      side: 'owner',
      name: 'The owner app',
      portKey: 'agentChat.port',
      endpointFileName: 'owner-chat.json',
      port: agentChat?.port,
    }
    if (agentChat?.enabled === false) return checkListener(cli, agent)
    return [...(await checkListener(cli, agent)), ...(await checkListener(cli, owner))]
  },
})
