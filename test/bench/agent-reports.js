// A plugin with actions that report what a live session would: an approval request, and a usage limit.
import { randomUUID } from 'node:crypto'
import { definePlugin, Type } from 'backchannel'
import { Approvals, OwnerActions, UsageLimits } from 'backchannel/contracts'

export default definePlugin({
  name: 'bench-agent-reports',
  needs: { approvals: Approvals, limits: UsageLimits },
  setup(ctx, { approvals, limits }) {
    const addAction = (name, report) =>
      ctx.add(OwnerActions, {
        name,
        description: 'For the benchmark.',
        input: Type.Object({ chatId: Type.String(), agent: Type.Optional(Type.String()) }),
        output: Type.Object({}),
        run: (input) => (report(input), {}),
      })
    addAction('bench.requestApproval', ({ chatId }) => {
      const request = { title: 'Run a command', command: `touch ${randomUUID()}`, decisions: ['allow', 'deny'] }
      void approvals.requestApproval(chatId, request, AbortSignal.any([ctx.signal]))
    })
    addAction('bench.recordLimit', (input) => limits.recordLimit({ ...input, resetsAt: Date.now() + 3_600_000 }))
  },
})
