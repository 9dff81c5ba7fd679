import { randomUUID } from 'node:crypto'
import { definePlugin } from 'backchannel'
import { SessionAdapters } from 'backchannel/contracts'
import { createSessionError } from 'backchannel/lib'

// The program reads { prompt, id } and { cancel }. It writes { started: id }, then { text } chunks, then { ended }.
async function* convertMessages(messages) {
  let itemId
  let reply
  for await (const { started, text, ended } of messages) {
    if (started) {
      itemId = randomUUID()
      reply = ''
      yield { type: 'turn_start' }
      yield { type: 'receipt', promptId: started }
      yield { type: 'item', item: { id: itemId, kind: 'text' } }
    } else if (text) {
      reply += text
      yield { type: 'delta', itemId, text }
    } else if (ended) {
      yield {
        type: 'turn_end',
        status: ended === 'cancelled' ? 'interrupted' : 'completed',
        reply,
        replyItemId: itemId,
      }
    }
  }
}

export default definePlugin({
  name: 'line-agent',
  setup(ctx) {
    ctx.add(SessionAdapters, {
      name: 'line',
      title: 'Line Agent',
      program: 'line-agent',
      accessLevels: [{ id: 'own', title: 'Its own settings', description: 'It has no tools.' }],
      signInHint: 'It needs no account.',

      async open(options) {
        if (options.resumeId) throw createSessionError({ cause: 'conversation_missing', message: 'It keeps none.' })
        const child = await options.spawn(options.extraArgs)
        return {
          id: randomUUID(),
          events: convertMessages(child.messages),
          sendPrompt: async ({ id, text }) => child.send({ id, prompt: text }),
          interrupt: async () => child.send({ cancel: true }),
          respond() {},
          async close() {},
        }
      },
    })
  },
})
