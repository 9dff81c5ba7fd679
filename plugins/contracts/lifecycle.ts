import { event, service, Type } from '../../kernel/index.ts'
import { action } from './owner-actions.ts'

/** Has no members: its provider adds `lifecycleActions`. */
export const Lifecycle = service<object>('lifecycle@1')

/** The process that runs the service must stop it. If `isRestart`, it then runs its own command line again. */
export const ShutdownRequested = event<{ isRestart: boolean }>('lifecycle.shutdown-requested@1')

const whenIdle = Type.Optional(
  Type.Boolean({ description: 'Start no further turn, and wait for the running ones to end.' }),
)
/** The chats whose turns the shutdown waits for. */
const PendingShutdown = Type.Object({ busyChats: Type.Array(Type.Object({ id: Type.String(), title: Type.String() })) })

export const lifecycleActions = {
  'service.stop': action('Stops the service.', { whenIdle }, PendingShutdown),
  'service.restart': action('Restarts the service, as the installed version.', { whenIdle }, PendingShutdown),
  'service.getPendingShutdown': action(
    'Returns whether a stop or restart is waiting for turns to end.',
    {},
    Type.Object({ pendingShutdown: Type.Optional(Type.Enum(['stop', 'restart'])) }),
  ),
  'service.cancelShutdown': action('Cancels a stop or restart that is waiting for turns to end.', {}, Type.Object({})),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof lifecycleActions> {}
}
