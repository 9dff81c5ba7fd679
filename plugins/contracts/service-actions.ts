import { Type, type Static } from '../../kernel/index.ts'
import { action } from './owner-actions.ts'
import { EventTopics, type EventBatch } from './owner-events.ts'

const ServiceStatus = Type.Object({
  version: Type.String(),
  pid: Type.Integer(),
  configFile: Type.String(),
  isConfigReadOnly: Type.Boolean(),
  configProblem: Type.Optional(Type.String()),
  pendingRestart: Type.Array(Type.String()),
  plugins: Type.Array(
    Type.Object({
      name: Type.String(),
      source: Type.String(),
      provides: Type.Optional(Type.String()),
      needs: Type.Array(Type.String()),
      state: Type.String(),
      reason: Type.Optional(Type.String()),
    }),
  ),
})
export type ServiceStatus = Static<typeof ServiceStatus>

export const serviceActions = {
  'service.status': action(
    'Returns the version, and the state of the config file and of each plugin.',
    {},
    ServiceStatus,
  ),
  'token.rotate': action(
    'Replaces the owner token, which signs every browser out.',
    {},
    Type.Object({ token: Type.String() }),
  ),
  'events.poll': action(
    'Waits up to 25 seconds for events after a cursor, where a WebSocket is not possible.',
    { after: Type.Integer(), topics: Type.Optional(EventTopics) },
    Type.Unsafe<EventBatch>(
      Type.Object({
        cursor: Type.Integer(),
        events: Type.Array(
          Type.Object({ type: Type.String(), data: Type.Unknown(), topic: Type.Optional(Type.String()) }),
        ),
        reset: Type.Optional(Type.Literal(true)),
      }),
    ),
  ),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof serviceActions> {}
  interface KnownEvents {
    'service.changed': ServiceStatus
  }
}
