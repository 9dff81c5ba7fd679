import { Type, type PluginContext, type Static } from '../../../kernel/index.ts'

export const WorktreesConfig = Type.Object(
  {
    setupCommands: Type.Record(Type.String(), Type.String({ minLength: 1 }), {
      default: {},
      fileOnly: true,
      title: 'Setup commands',
      description:
        'Shell commands by project name, such as `npm ci`. Each runs once in a new worktree, before its agent.',
    }),
  },
  { title: 'Worktrees' },
)

export type ChangesContext = PluginContext<Static<typeof WorktreesConfig>>
