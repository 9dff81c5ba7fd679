// Wakes an agent by posting its prompt to a URL: a CI job, a home server, a hosted agent.
import { BackchannelError, definePlugin, Type } from 'backchannel'
import { Drivers } from 'backchannel/contracts'

const UNREACHED = ['ECONNREFUSED', 'ENOTFOUND']

export default definePlugin({
  name: 'webhook-driver',
  config: {
    schema: Type.Object({
      token: Type.Optional(Type.String({ secret: true, title: 'Token', description: 'Sent as a bearer token.' })),
    }),
  },
  setup(ctx) {
    ctx.add(Drivers, {
      name: 'webhook',
      agents: () => [{ name: 'webhook', title: 'Webhook', addressExample: 'https://agent.example/wake' }],

      parseAddress(text) {
        if (/^https?:/.test(text) && URL.canParse(text)) return new URL(text).href
        throw new BackchannelError('invalid', 'invalid_address', 'Give a URL that starts with https:// or http://.')
      },

      async wake({ id, address, signal, commit }) {
        const body = JSON.stringify({ id, prompt: commit() })
        const headers = {
          'content-type': 'application/json',
          ...(ctx.config.token && { authorization: `Bearer ${ctx.config.token}` }),
        }
        const response = await fetch(address, { method: 'POST', headers, body, signal }).catch((error) => {
          // Any other failure may have occurred after the request was sent. A throw reports the outcome `uncertain`.
          if (!UNREACHED.includes(error.cause?.code)) throw error
        })
        await response?.body?.cancel()
        if (!response) return { kind: 'unsent', reason: 'failed', message: 'The webhook is out of reach.' }
        if (response.ok) return { kind: 'accepted' }
        const message = `The webhook answered ${response.status}.`
        if (response.status >= 500) return { kind: 'uncertain', message }
        return { kind: 'unsent', reason: response.status === 429 ? 'rate_limited' : 'needs_owner', message }
      },
    })
  },
})
