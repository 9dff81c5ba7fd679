import { Type, type Static } from '../../../../kernel/index.ts'

const OpenaiTunnel = Type.Object(
  {
    tunnelId: Type.String({ pattern: '^tunnel_\\w+$', examples: ['tunnel_0123456789abcdef0123456789abcdef'] }),
    apiKeyRef: Type.String({
      pattern: '^(env|file):.',
      default: 'env:CONTROL_PLANE_API_KEY',
      examples: ['env:VARIABLE or file:PATH'],
    }),
    clientPath: Type.String({ pattern: '\\S', default: 'tunnel-client' }),
    organizationId: Type.Optional(Type.String({ pattern: '\\S' })),
    // Each waiting agent and each open widget holds one request, and tunnel-client's default is only 10.
    maxConcurrentRequests: Type.Integer({ minimum: 1, default: 128 }),
  },
  {
    additionalProperties: false,
    fileOnly: true,
    title: 'OpenAI tunnel',
    description: 'Lets ChatGPT reach this computer through tunnel-client, with no public address.',
  },
)
export type OpenaiTunnel = Static<typeof OpenaiTunnel>

export const TunnelConfig = Type.Object({ openaiTunnel: Type.Optional(OpenaiTunnel) }, { title: 'Tunnel' })
export type TunnelConfig = Static<typeof TunnelConfig>
