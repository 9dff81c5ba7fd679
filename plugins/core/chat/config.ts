import { Type, type PluginContext, type Static } from '../../../kernel/index.ts'

const createSecondsSchema = (defaultValue: number, title: string, description: string) =>
  Type.Integer({ minimum: 1, maximum: 86_400, default: defaultValue, title, description })

export const ChatConfig = Type.Object(
  {
    defaultMessageMode: Type.Enum(['queue', 'steer'], {
      default: 'queue',
      title: 'Default send mode',
      description: 'What Return does while the agent works: queue the message for later, or steer it now.',
    }),
    maxWaitMs: Type.Integer({
      minimum: 1000,
      maximum: 300_000,
      default: 55_000,
      title: 'Wait timeout (ms)',
      description: "The maximum duration of one wait call. Keep it below the agent's tool call timeout.",
    }),
    maxIdleMinutes: Type.Number({
      exclusiveMinimum: 0,
      maximum: 10_080,
      default: 60,
      title: 'Idle timeout (minutes)',
      description: 'After waiting this long without a message, the agent is told that it may end its turn.',
    }),
    awayAfterSeconds: createSecondsSchema(
      180,
      'Away after (seconds)',
      'An agent that has made no call for this long is shown as away.',
    ),
    offlineAfterSeconds: createSecondsSchema(
      300,
      'Offline after (seconds)',
      'An agent that has made no call for this long is shown as offline.',
    ),
    automation: Type.Object({
      idleAfterSeconds: createSecondsSchema(
        240,
        'Inactivity timeout (seconds)',
        'An agent that has made no call for this long may be woken. Queued messages are then released only by a wake or by its next call.',
      ),
    }),
  },
  { title: 'Chats & goals' },
)

export type ChatConfig = Static<typeof ChatConfig>
export type ChatContext = PluginContext<ChatConfig>
