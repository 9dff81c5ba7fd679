import { Type, type Static } from '../../../kernel/index.ts'

const NonBlankString = Type.String({ pattern: '\\S' })
const SecretMap = Type.Record(Type.String(), Type.String(), { secret: true })

/** The format that MCP clients share, so that an entry can be copied from a server's documentation. */
const ServerEntry = Type.Object(
  {
    command: Type.Optional(NonBlankString),
    args: Type.Optional(Type.Array(Type.String())),
    env: Type.Optional(SecretMap),
    cwd: Type.Optional(NonBlankString),
    url: Type.Optional(Type.String({ pattern: '^https?://', examples: ['https://tools.example/mcp'] })),
    headers: Type.Optional(SecretMap),
    type: Type.Optional(Type.Enum(['stdio', 'http', 'streamable-http', 'sse'])),
    disabled: Type.Optional(Type.Boolean()),
    prefix: Type.Optional(Type.String({ pattern: '^[\\w-]{0,32}$', examples: ['files_'] })),
    tools: Type.Optional(Type.Array(Type.String())),
    timeoutSeconds: Type.Integer({ minimum: 1, maximum: 86_400, default: 300 }),
    idleMinutes: Type.Integer({ minimum: 1, default: 30 }),
  },
  { additionalProperties: false, if: { required: ['url'] }, else: { required: ['command'] } },
)
export type ServerEntry = Static<typeof ServerEntry>

export const BridgeConfig = Type.Object(
  {
    mcpServers: Type.Record(Type.String(), ServerEntry, {
      default: {},
      fileOnly: true,
      independentEntries: true,
      title: 'MCP servers',
      description: 'Servers whose tools agents get through Backchannel, such as files or a shell.',
    }),
  },
  { title: 'Tools' },
)
export type BridgeConfig = Static<typeof BridgeConfig>
