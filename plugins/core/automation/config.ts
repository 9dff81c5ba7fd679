import { Type } from '../../../kernel/index.ts'

export const AutomationConfig = Type.Object(
  {
    enabled: Type.Boolean({
      default: true,
      title: 'Wake agents',
      description: "Prompt a paired chat's agent when it has stopped with messages or a goal still open.",
    }),
  },
  { title: 'Chats & goals' },
)
