import { definePlugin } from '../../../kernel/index.ts'
import { Programs } from '../../contracts/index.ts'

export default definePlugin({
  name: 'programs',
  provides: Programs,
  setup: () => ({
    loadSpawner: async () => (await import('./start.ts')).startProgram,
    terminateMarked: async (marker) => (await import('./start.ts')).terminateMarked(marker),
  }),
})
