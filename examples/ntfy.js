// Adds ntfy as a notification channel, which needs no Python. The notifications plugin stores, batches and retries.
import { definePlugin, Type } from 'backchannel'
import { NotificationChannels } from 'backchannel/contracts'

const Config = Type.Object(
  {
    server: Type.String({ default: 'https://ntfy.sh', title: 'ntfy server' }),
    topic: Type.Optional(Type.String({ secret: true, title: 'ntfy topic', description: 'It works as a password.' })),
  },
  { title: 'Notifications' },
)

export default definePlugin({
  name: 'ntfy',
  config: { at: 'ntfy', schema: Config },
  setup(ctx) {
    ctx.add(NotificationChannels, {
      name: 'ntfy',
      listTargets: () => (ctx.config.topic ? [{ id: ctx.config.topic, name: 'ntfy' }] : []),
      async send(topic, { title, body, alerts }, signal) {
        const json = JSON.stringify({ topic, title, message: body, click: alerts[0]?.url })
        const response = await fetch(ctx.config.server, { method: 'POST', body: json, signal })
        if (!response.ok) throw new Error(`ntfy returned HTTP ${response.status}.`)
      },
    })
  },
})
