import { definePlugin } from '../../kernel/index.ts'
import { AgentTools } from '../../plugins/contracts/index.ts'

/** Another plugin's tool, `build`. Calling it is work. */
export const createWorkToolPlugin = (run = () => ({ built: true })) =>
  definePlugin({
    name: 'builder',
    setup: (ctx) =>
      void ctx.add(AgentTools, { name: 'build', description: 'Builds.', input: {}, annotations: {}, run }),
  })
