// A minimal plugin: one agent tool that returns the service's local time.
import { definePlugin } from 'backchannel'
import { AgentTools } from 'backchannel/contracts'

export default definePlugin({
  name: 'hello',
  setup(ctx) {
    ctx.add(AgentTools, {
      name: 'hello',
      title: 'Hello',
      description: "Greets you with the owner's local time.",
      input: {},
      annotations: { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false },
      run: () => ({ greeting: `Hello! Here it is ${new Date().toString()}.` }),
    })
  },
})
