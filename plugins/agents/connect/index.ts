import { definePlugin, optional, Type } from '../../../kernel/index.ts'
import {
  buildDirectoryGrantSubject,
  connectionActions,
  Connections,
  StartupMessages,
  implement,
  Mcp,
  OwnerActions,
  OwnerApi,
  Presence,
  Projects,
} from '../../contracts/index.ts'
import { createActionClient } from '../../lib/action-client.ts'
import type { ActionOutput, Connection } from '../../contracts/index.ts'
import { formatCliCommand } from '../../lib/installation.ts'
import { clientsCheck } from './check.ts'
import { formatAlternatives, listClients } from './clients.ts'
import { connectCommand, mcpCommand } from './commands.ts'
import { listConnections } from './connections.ts'
import { chooseProjectName } from './project-name.ts'

const ConnectConfig = Type.Object(
  {
    addProjects: Type.Boolean({
      default: true,
      title: "Add agents' directories as projects",
      description:
        'When an agent on this computer first calls, its directory becomes a project for the conversations that run in it. Others can choose it once you share it.',
    }),
  },
  { title: 'Connections' },
)

export default definePlugin({
  name: 'connect',
  provides: Connections,
  needs: { mcp: Mcp, presence: optional(Presence), projects: optional(Projects), ownerApi: optional(OwnerApi) },
  config: { at: 'connections', schema: ConnectConfig },
  commands: [mcpCommand, connectCommand],
  checks: [clientsCheck],
  setup(ctx, { presence, projects, ownerApi }) {
    const callAction = createActionClient(ctx)

    async function getConnections(): Promise<Connection[]> {
      const address = await callAction('agent.connection', {})
      return listConnections(ctx.kernel, address, presence?.listLastCalls() ?? [])
    }

    async function addDirectory(directory: string): Promise<ActionOutput<'connection.addFolder'>> {
      const name =
        ctx.config.addProjects && projects
          ? chooseProjectName(directory, projects.listProjects(), ctx.kernel.home)
          : undefined
      if (name) await callAction('project.add', { name, directory, shared: false })
      return { name, grant: ownerApi?.sign(buildDirectoryGrantSubject(directory)) }
    }

    ctx.add(
      OwnerActions,
      ...implement(connectionActions, {
        'connection.list': async () => ({ connections: await getConnections() }),
        'connection.addFolder': ({ folder }) => addDirectory(folder),
      }),
    )
    const [firstClient, ...otherClients] = listClients(ctx.kernel)
    if (firstClient)
      ctx.add(StartupMessages, () => {
        const { name, title } = firstClient
        const otherNames = otherClients.map((client) => client.name)
        const otherClientsNote = otherNames.length > 0 ? ` (likewise ${formatAlternatives(otherNames)})` : ''
        return `Or let it set up ${title} for you${otherClientsNote}:\n\n  ${formatCliCommand(ctx.kernel, 'connect', name)}`
      })
    return { list: getConnections }
  },
})
