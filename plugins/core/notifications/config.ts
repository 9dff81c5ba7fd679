import { Type, type PluginContext, type Static } from '../../../kernel/index.ts'

const createEventSchema = (title: string, isEnabledByDefault = true) =>
  Type.Boolean({ default: isEnabledByDefault, title })

export const NotificationsConfig = Type.Object(
  {
    urls: Type.Array(Type.String({ pattern: '^\\s*[\\w+.-]+://', examples: ['ntfy://my-topic'] }), {
      default: [],
      maxItems: 32,
      secret: true,
      title: 'Apprise URLs',
      description: 'Where alerts go, such as ntfy://my-topic. They need the apprise command on this computer.',
    }),
    events: Type.Object({
      messages: createEventSchema('Every message from the agent', false),
      completed: createEventSchema('A request or goal is completed'),
      inputRequired: createEventSchema('The agent needs your answer'),
      goalBlocked: createEventSchema('A goal is blocked or out of budget'),
      errors: createEventSchema('Something went wrong'),
      offline: createEventSchema('The agent goes offline with work unfinished'),
    }),
  },
  { title: 'Notifications' },
)

export type NotificationsContext = PluginContext<Static<typeof NotificationsConfig>>
