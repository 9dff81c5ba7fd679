import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { ConfigChanged, definePlugin, optional } from '../../../../kernel/index.ts'
import {
  Clock,
  implement,
  Mcp,
  OwnerActions,
  OwnerApi,
  Programs,
  Tunnel,
  tunnelActions,
} from '../../../contracts/index.ts'
import type { TunnelStatus } from '../../../contracts/index.ts'
import { createActionClient } from '../../../lib/action-client.ts'
import { tunnelCheck } from './check.ts'
import { TunnelConfig, type OpenaiTunnel } from './config.ts'
import { tunnelDoctorCommand } from './doctor-command.ts'
import { buildInvocation, type LaunchOptions } from './launch.ts'
import { superviseClient, type TunnelState } from './supervisor.ts'

export default definePlugin({
  name: 'tunnel',
  provides: Tunnel,
  needs: { mcp: Mcp, clock: Clock, programs: Programs, ownerApi: optional(OwnerApi) },
  config: { at: '', schema: TunnelConfig },
  commands: [tunnelDoctorCommand],
  checks: [tunnelCheck],
  setup(ctx, { clock, programs, ownerApi }) {
    let status: TunnelStatus = { state: 'off' }
    let config: OpenaiTunnel | undefined
    let abortController: AbortController | undefined
    let supervisorTask: Promise<void> = Promise.resolve()

    function setState(state: TunnelState): void {
      const nextStatus = { ...state, tunnelId: config?.tunnelId }
      if (isDeepStrictEqual(nextStatus, status)) return
      // Compare only the first line, so that each cause is logged once although the appended output changes.
      if (nextStatus.problem && nextStatus.problem.split('\n')[0] !== status.problem?.split('\n')[0])
        ctx.log.warn(nextStatus.problem)
      status = nextStatus
      ownerApi?.publish('tunnel.changed', status)
    }

    async function buildLaunchOptions(tunnel: OpenaiTunnel): Promise<LaunchOptions> {
      const connection = await createActionClient(ctx)('agent.connection', {})
      const urlFile = join(ctx.kernel.home, 'tunnel-health.url')
      const leadingArgs = ['run', '--health.url-file', urlFile]
      return {
        ...buildInvocation(leadingArgs, tunnel, ctx.kernel, connection),
        urlFile,
      }
    }

    function restartTunnel(): void {
      abortController?.abort()
      abortController = new AbortController()
      const { signal } = abortController
      const tunnel = ctx.config.openaiTunnel
      config = tunnel
      setState({ state: tunnel ? 'connecting' : 'off' })
      if (!tunnel) return
      // Wait for the previous client to exit: two clients on one tunnel would split its requests.
      supervisorTask = supervisorTask
        .then(() =>
          superviseClient({ clock, programs, buildLaunchOptions: () => buildLaunchOptions(tunnel), setState, signal }),
        )
        .catch((err: unknown) => ctx.log.error({ err }, 'the tunnel failed'))
    }

    ctx.onReady(restartTunnel)
    ctx.on(ConfigChanged, () => {
      if (!isDeepStrictEqual(config, ctx.config.openaiTunnel)) restartTunnel()
    })
    ctx.onStop(() => {
      abortController?.abort()
      return supervisorTask
    })
    ctx.add(
      OwnerActions,
      ...implement(tunnelActions, {
        'tunnel.status': () => status,
        'tunnel.restart'() {
          restartTunnel()
          return status
        },
      }),
    )
    return { status: () => status }
  },
})
