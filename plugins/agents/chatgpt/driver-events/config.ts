import { Type, type Static } from '../../../../kernel/index.ts'

export const EventsConfig = Type.Object(
  {
    trustedWebhookOrigins: Type.Optional(
      Type.Array(
        Type.String({ pattern: '^http://127\\.0\\.0\\.1:[1-9]\\d{3,4}$', examples: ['http://127.0.0.1:9000'] }),
        {
          fileOnly: true,
          restart: true,
          title: 'Trusted webhook origins',
          description: 'For tests: loopback origins that may receive MCP Events without HTTPS or a public address.',
        },
      ),
    ),
  },
  { title: 'Chats & goals' },
)
export type EventsConfig = Static<typeof EventsConfig>
