// The agent routes of the hooks that wait.
import { assertValid, Type, type PluginContext } from '../../../../kernel/index.ts'
import { AgentReady, AgentRoutes, RELAY_START_ROUTE } from '../../../contracts/index.ts'
import { HookRoutes } from '../service-request.ts'
import type { TerminalRegistry } from './registry.ts'
import type { WaitResponse } from './waiting-hook.ts'

const SessionRequest = Type.Object({
  session_id: Type.String({ maxLength: 300 }),
  parent_pid: Type.Optional(Type.Integer()),
})

export function addTerminalRoutes(ctx: PluginContext, registry: TerminalRegistry): void {
  async function handleWait(body: unknown, boundToken: string | undefined, signal: AbortSignal): Promise<WaitResponse> {
    assertValid(SessionRequest, body)
    const terminal = boundToken ? undefined : await registry.connectSession(body.session_id, body.parent_pid)
    if (!terminal) return { action: registry.isDraining() ? 'reconnect' : 'exit' }
    const { chatId, observer, waitingHook } = terminal
    const pendingResponse = waitingHook.wait(signal)
    ctx.call(AgentReady, { chatId })
    const response = await pendingResponse
    if (response?.action === 'retry') return handleWait(body, boundToken, signal)
    if (response) return response
    observer.connection.checkProcess?.()
    ctx.call(AgentReady, { chatId })
    return { action: 'exit' }
  }

  async function handlePermission(body: unknown, boundToken: string | undefined, signal: AbortSignal): Promise<object> {
    assertValid(SessionRequest, body)
    const terminal = boundToken ? undefined : await registry.connectSession(body.session_id)
    const hookOutput = await terminal?.observer.connection.handlePermissionHook?.(body, signal)
    return !hookOutput && registry.isDraining() ? { action: 'reconnect' } : { hookOutput }
  }

  async function handleRelayStart(): Promise<object> {
    registry.discoverSessions()
    return {}
  }

  ctx.add(
    AgentRoutes,
    { name: HookRoutes.wait, handle: handleWait },
    { name: HookRoutes.permission, handle: handlePermission },
    { name: RELAY_START_ROUTE, handle: handleRelayStart },
  )
}
