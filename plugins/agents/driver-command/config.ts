import { Type, type PluginContext, type Static } from '../../../kernel/index.ts'

const createArgvSchema = (description: string) => Type.Optional(Type.Array(Type.String(), { minItems: 1, description }))

const AgentEntry = Type.Object(
  {
    start: createArgvSchema('The program and its arguments. "codex" and "claude" have their own.'),
    resume: createArgvSchema('For later wakes of a conversation, if they differ.'),
    extraArgs: Type.Optional(Type.Array(Type.String(), { description: 'Added to both.' })),
    env: Type.Optional(
      Type.Record(Type.String(), Type.String(), { secret: true, description: 'Added to its environment.' }),
    ),
    maxRunning: Type.Optional(
      Type.Integer({ minimum: 1, maximum: 256, description: 'The maximum number of concurrent processes.' }),
    ),
  },
  { additionalProperties: false },
)
export type AgentEntry = Static<typeof AgentEntry>
export type AgentEntries = Record<string, AgentEntry | false>

export const CommandConfig = Type.Object(
  {
    commandAgents: Type.Record(Type.String(), Type.Union([AgentEntry, Type.Literal(false)]), {
      default: {},
      fileOnly: true,
      independentEntries: true,
      title: 'Command-line agents',
      description: 'Programs that New chat can start, by name, besides Codex and Claude Code. false hides one.',
    }),
  },
  { title: 'Chats & goals' },
)

export type DriverContext = PluginContext<Static<typeof CommandConfig>>
