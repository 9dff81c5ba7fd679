import {
  BackchannelError,
  ConfigChanged,
  definePlugin,
  PluginFailed,
  Type,
  type Kernel,
  type Static,
} from '../../../kernel/index.ts'
import { version } from '../../lib/package.ts'
import { Clock, StartupMessages, Http, implement, OwnerActions, OwnerApi, OwnerRoutes } from '../../contracts/index.ts'
import { CALLER_HEADER, serviceActions, type HttpContext, type ServiceStatus } from '../../contracts/index.ts'
import { OwnerTokenRotated, type ActionCaller, type Listener, type OwnerRoute } from '../../contracts/index.ts'
import { runAction } from '../../lib/action-client.ts'
import { createAccessControl } from './access.ts'
import { createAppBuildCheck } from './app-build.ts'
import { chatCommand, formatPrivateUrl, rotateTokenCommand } from './commands.ts'
import { respondWithJson } from './compression.ts'
import { createEventLog } from './event-log.ts'
import { createSigner } from './signatures.ts'
import { createEventSocketServer } from './sockets.ts'

const MAX_ANONYMOUS_BODY_BYTES = 4096

const OwnerApiConfig = Type.Object(
  {
    enabled: Type.Boolean({
      default: true,
      restart: true,
      fileOnly: true,
      title: 'Owner app',
      description: 'Off, there is no owner app and there are no chat tools. Other tools are still served.',
    }),
    port: Type.Union([Type.Integer({ minimum: 1, maximum: 65535 }), Type.Null()], {
      default: 3120,
      restart: true,
      title: 'Owner app port',
      description: 'The port of the owner app. null takes any free one.',
    }),
  },
  { title: 'Network' },
)

export default definePlugin({
  name: 'owner-api',
  provides: OwnerApi,
  needs: { http: Http, clock: Clock },
  config: { at: 'agentChat', schema: OwnerApiConfig, enabledBy: 'enabled' },
  validateConfig(values) {
    const { enabled, port } = values.agentChat as Static<typeof OwnerApiConfig>
    if (!enabled || port === null || port !== values.port) return undefined
    return { path: ['agentChat', 'port'], text: `must differ from port; both are ${port}` }
  },
  commands: [chatCommand, rotateTokenCommand],
  async setup(ctx, { http: { listen, readJson }, clock }) {
    const { serveApp } = await import('./app-files.ts')
    const assertCurrentApp = createAppBuildCheck()
    const events = createEventLog(clock)
    const listener: Listener = listen(ctx, {
      file: 'owner-chat.json',
      port: ctx.config.port,
      portKey: 'agentChat.port',
      async handle(http) {
        http.set('X-Content-Type-Options', 'nosniff')
        const routeMethod = http.method === 'HEAD' ? 'GET' : http.method
        const route = ctx.all(OwnerRoutes).find(({ method, path }) => method === routeMethod && path.test(http.path))
        if (http.path === '/health') await respondWithJson(http, JSON.stringify({ status: 'ok' }))
        else if (http.path.startsWith('/api/')) await serveApi(http, route)
        else if (route) await serveRoute(http, route)
        else await serveApp(http)
      },
      upgrade: (request, socket, head) => sockets.handleUpgrade(request, socket, head),
      drain() {
        events.resolvePendingPolls()
        sockets.close()
      },
    })

    const signer = createSigner(() => listener.token)
    const access = createAccessControl(ctx, listener, signer)
    const sockets = createEventSocketServer(events, access, signer)

    async function serveAction(http: HttpContext, name: string, caller: ActionCaller): Promise<void> {
      assertCurrentApp(http.get('backchannel-app'))
      if (http.method !== 'POST' || !ctx.find(OwnerActions, name)) {
        throw new BackchannelError('not_found', 'unknown_action', `There is no action ${http.method} ${http.path}.`)
      }
      const isAnonymous = caller.kind === 'anonymous'
      const input = (await readJson(http.req, isAnonymous ? MAX_ANONYMOUS_BODY_BYTES : undefined)) ?? {}
      http.set('Cache-Control', 'no-store')
      // Read the cursor before the action runs, so that later events cover every change that the response lacks.
      if (!isAnonymous) http.set('Event-Cursor', String(events.getCursor()))
      const deviceId = caller.kind === 'device' && caller.deviceId
      const run = (): Promise<unknown> => runAction(ctx, name, input, caller)
      if (!deviceId) return respondWithJson(http, JSON.stringify(await run()))
      const json = JSON.stringify(await access.runUntilRevoked(http, deviceId, run))
      await respondWithJson(http, signer.rewriteForDevice(json, deviceId))
    }

    async function serveApi(http: HttpContext, route: OwnerRoute | undefined): Promise<void> {
      const name = http.path.slice('/api/'.length)
      if (!route && ctx.find(OwnerActions, name)?.isPublic) return serveAction(http, name, { kind: 'anonymous' })
      const deviceId = access.authenticateRequest(http)
      if (!route) {
        const kind = http.get(CALLER_HEADER) === 'cli' ? 'cli' : 'device'
        return serveAction(http, name, deviceId ? { kind: 'device', deviceId } : { kind })
      }
      await serveRoute(http, route)
      // The response to an upload contains signed URLs.
      if (deviceId && Object.getPrototypeOf(http.body ?? '') === Object.prototype) {
        http.body = signer.rewriteForDevice(JSON.stringify(http.body), deviceId)
      }
    }

    ctx.add(
      OwnerActions,
      ...implement(serviceActions, {
        'service.status': () => getServiceStatus(ctx.kernel),
        'token.rotate'(_, { caller }) {
          if (caller.kind === 'device' && caller.deviceId) {
            const message =
              'A paired device cannot rotate the owner token. Run `backchannel token rotate` on the computer.'
            throw new BackchannelError('forbidden', 'not_for_device', message)
          }
          listener.rotateToken()
          access.disconnectAllDevices()
          ctx.call(OwnerTokenRotated, {})
          sockets.terminateClients()
          events.resolvePendingPolls()
          return { token: listener.token }
        },
        'events.poll': ({ after, topics }) => events.poll(after, topics),
      }),
    )
    const publishStatus = (): void => events.publish('service.changed', getServiceStatus(ctx.kernel))
    ctx.on(ConfigChanged, publishStatus)
    ctx.on(PluginFailed, publishStatus)
    // Output that is not a terminal is probably a log, which must not contain the token.
    ctx.add(StartupMessages, () =>
      process.stdout.isTTY
        ? `Open your private link. Whoever has it can act as you:\n\n  ${formatPrivateUrl(listener)}`
        : `The owner app listens on port ${listener.origin.split(':').at(-1)}. \`backchannel chat\` prints your private link.`,
    )
    return {
      publish: events.publish,
      sign: signer.sign,
      verifySignature: signer.verifySignature,
      signUrl: signer.signUrl,
      authorizeUrl: access.authorizeUrl,
      hasDevice: access.hasDevice,
      disconnectDevice: access.disconnectDevice,
      get origin() {
        return listener.origin
      },
    }
  },
})

const serveRoute = (http: HttpContext, route: OwnerRoute): Promise<void> =>
  route.handle(http, route.path.exec(http.path)!.slice(1))

function getServiceStatus(kernel: Kernel): ServiceStatus {
  const { file, error: configError, pendingRestart } = kernel.config
  return {
    version,
    pid: process.pid,
    configFile: file,
    isConfigReadOnly: kernel.config.isReadOnly,
    configProblem: configError,
    pendingRestart: [...pendingRestart],
    plugins: kernel.status(),
  }
}
