import { hash } from 'node:crypto'
import { join } from 'node:path'
import { BackchannelError, definePlugin, Type } from '../../../kernel/index.ts'
import { AgentRoutes, Clock, StartupMessages, Http, implement, IsBoundToken } from '../../contracts/index.ts'
import {
  AgentTokenRotated,
  BoundTokenUsed,
  Mcp,
  mcpActions,
  OwnerActions,
  ToolExtensions,
} from '../../contracts/index.ts'
import { attachRequestLimits, createLimitsExtension } from './limits.ts'
import type { ProtocolHandler } from './protocol.ts'
import { createToolRegistry } from './tool-registry.ts'

const McpConfig = Type.Object(
  {
    port: Type.Union([Type.Integer({ minimum: 1, maximum: 65535 }), Type.Null()], {
      default: 3000,
      restart: true,
      title: 'Agent port',
      description: 'The port to which agents connect. null takes any free one.',
    }),
  },
  { title: 'Network' },
)

const ENDPOINT_FILE_NAME = 'agent.json'
/** `/mcp`, or `/mcp/<token>` for clients that cannot send a header. */
const MCP_PATH = /^\/mcp(?:\/([^/]+))?\/?$/

export default definePlugin({
  name: 'mcp',
  provides: Mcp,
  needs: { http: Http, clock: Clock },
  config: { at: '', schema: McpConfig },
  setup(ctx, { http: { listen, readJson }, clock }) {
    ctx.add(ToolExtensions, createLimitsExtension(clock))
    const toolRegistry = createToolRegistry(ctx)
    // Importing the SDK doubles the start-up time, so it is deferred until the first MCP request.
    let protocol: Promise<ProtocolHandler> | undefined

    const listener = listen(ctx, {
      file: ENDPOINT_FILE_NAME,
      port: ctx.config.port,
      portKey: 'port',
      async handle(http) {
        const mcpPathMatch = MCP_PATH.exec(http.path)
        const pluginRoute = http.method === 'POST' ? ctx.find(AgentRoutes, http.path.slice(1)) : undefined
        if (!mcpPathMatch && !pluginRoute) {
          const message = 'Agents connect at /mcp. For the owner app, run `backchannel chat`.'
          throw new BackchannelError('not_found', 'not_found', message)
        }
        const token = mcpPathMatch?.[1] ?? http.get('authorization').replace(/^Bearer +/i, '')
        const boundToken = ctx.call(IsBoundToken, { token }) && token
        if (!boundToken) listener.assertToken(token)
        const body = await readJson(http.req)
        if (pluginRoute) {
          const controller = new AbortController()
          http.res.once('close', () => controller.abort())
          http.body = await pluginRoute.handle(body, boundToken, controller.signal)
          return
        }
        if (boundToken) ctx.call(BoundTokenUsed, { token: boundToken })
        attachRequestLimits(body, http.querystring)
        protocol ??= import('./protocol.ts').then(({ createProtocolHandler }) =>
          createProtocolHandler(toolRegistry, clock, ctx.log),
        )
        http.respond = false
        await (await protocol).handle(http.req, http.res, body, boundToken)
      },
      drain: async () => (await protocol)?.drain(),
    })

    const getUrl = (): string => `${listener.origin}/mcp`
    ctx.add(
      OwnerActions,
      ...implement(mcpActions, {
        'agent.connection': () => ({ url: getUrl(), token: listener.token }),
        async 'agent.rotateToken'() {
          listener.rotateToken()
          ctx.call(AgentTokenRotated)
          // The listener closes only the requests that carry the old token, not those on chat-bound URLs.
          const loadedProtocol = await protocol
          loadedProtocol?.abortCalls()
          return {}
        },
      }),
    )
    ctx.add(StartupMessages, () => {
      const header = `Authorization: Bearer <the token in ${join(ctx.kernel.home, ENDPOINT_FILE_NAME)}>`
      return `Connect an agent to this MCP server:\n\n  ${getUrl()}\n  ${header}`
    })
    return {
      get url() {
        return getUrl()
      },
      get tokenId() {
        return hash('sha256', `token-id\0${listener.token}`, 'base64url')
      },
    }
  },
})
