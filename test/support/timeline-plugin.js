// A plugin for the built service, whose action `test.callTimeline` calls the members of `Timeline`.
import { definePlugin, Type } from 'backchannel'
import { OwnerActions, Timeline } from 'backchannel/contracts'

export default definePlugin({
  name: 'timeline-caller',
  needs: { timeline: Timeline },
  setup(ctx, { timeline }) {
    ctx.add(OwnerActions, {
      name: 'test.callTimeline',
      description: 'Runs each of `calls`: a member name, followed by its arguments after `chatId`.',
      input: Type.Object({ chatId: Type.String(), calls: Type.Array(Type.Array(Type.Unknown())) }),
      output: Type.Object({}),
      run({ chatId, calls }) {
        for (const [member, ...args] of calls) timeline[member](chatId, ...args)
        return {}
      },
    })
  },
})
