import { hash } from 'node:crypto'
import { definePlugin } from '../../../kernel/index.ts'
import { defineCommand, GetReservationName } from '../../contracts/index.ts'

export default definePlugin({
  name: 'codexify-import',
  commands: [
    defineCommand({
      usage: 'import codexify [folder]',
      description: 'import the chats and settings in ~/.codexify, or in the given directory',
      options: {
        '--dry-run': 'report what would be imported, and change nothing',
        '--from-config <file>': "Codexify's config file, if it is kept elsewhere",
        '--restore <chat...>': 'import again a chat that you deleted here, by the name that the report gives',
        '--json': 'print JSON',
      },
      run: async (cli) => (await import('./command.ts')).importCodexify(cli),
    }),
  ],
  setup(ctx) {
    // Codexify stored only this digest of a ChatGPT conversation's id.
    ctx.on(GetReservationName, ({ meta: { 'openai/session': session } }) =>
      typeof session === 'string' ? hash('sha256', `codexify/openai-session/v1\0${session.trim()}`) : undefined,
    )
  },
})
