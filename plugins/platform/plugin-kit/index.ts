import { definePlugin } from '../../../kernel/index.ts'
import { defineCommand } from '../../contracts/index.ts'
import { listCommand } from './list.ts'

const newCommand = defineCommand({
  usage: 'plugin new <name>',
  description: 'create a plugin with a test, in a new directory of that name',
  options: { '--typescript': 'write it in TypeScript, with a tsconfig.json' },
  run: async (cli) => (await import('./scaffold.ts')).scaffoldPlugin(cli),
})

export default definePlugin({ name: 'plugin-kit', commands: [listCommand, newCommand] })
