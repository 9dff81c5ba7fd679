// A plugin that simulates live sessions. Each streams 100 events a second: text deltas, command output and new items.
import { definePlugin, Type } from 'backchannel'
import { OwnerActions, Timeline } from 'backchannel/contracts'

const EVENT_INTERVAL_MS = 10
const EVENTS_PER_ITEM = 200

export default definePlugin({
  name: 'timeline-streams',
  needs: { timeline: Timeline },
  setup(ctx, { timeline }) {
    let timer
    function emitEvent(chatId, eventIndex) {
      const itemIndex = Math.floor(eventIndex / EVENTS_PER_ITEM)
      const id = `stream ${itemIndex}`
      if (eventIndex % EVENTS_PER_ITEM > 0)
        return timeline.appendOutput(chatId, id, eventIndex % 20 ? 'some **more** ' : 'text.\n\n')
      timeline.closeItems(chatId, 'completed')
      timeline.saveItem(
        chatId,
        itemIndex % 2 ? { id, kind: 'command', title: `make ${itemIndex}` } : { id, kind: 'text' },
      )
    }
    ctx.add(OwnerActions, {
      name: 'bench.startStreams',
      description: 'Streams to each of `chatIds` until the service stops.',
      input: Type.Object({ chatIds: Type.Array(Type.String()) }),
      output: Type.Object({}),
      run({ chatIds }) {
        const startedAt = performance.now()
        let eventIndex = 0
        // A late timer emits the events that it missed, so that the rate is constant.
        timer = setInterval(() => {
          for (; eventIndex < (performance.now() - startedAt) / EVENT_INTERVAL_MS; eventIndex++)
            for (const chatId of chatIds) emitEvent(chatId, eventIndex)
        }, EVENT_INTERVAL_MS)
        return {}
      },
    })
    ctx.onStop(() => clearInterval(timer))
  },
})
