import { definePlugin, Type } from '../../../kernel/index.ts'
import { Http } from '../../contracts/index.ts'
import { portsCheck } from './checks.ts'

const HttpConfig = Type.Object(
  {
    allowedHosts: Type.Array(Type.String({ pattern: '^[^\\s,*]+$', examples: ['backchannel.example'] }), {
      default: [],
      title: 'Allowed hosts',
      description: 'Host names, besides localhost, under which a proxy or tunnel forwards requests.',
    }),
    publicUrl: Type.Optional(
      Type.String({
        pattern: '^https?://[^/?#\\s]+/?([?#].*)?$',
        examples: ['https://backchannel.example'],
        title: 'Public address',
        description: 'The address at which the owner app is reached from other devices. Its host is allowed too.',
      }),
    ),
  },
  { title: 'Network' },
)

export default definePlugin({
  name: 'http',
  provides: Http,
  config: { at: '', schema: HttpConfig },
  checks: [portsCheck],
  async setup(ctx) {
    // Imported lazily, so that CLI commands that do not listen start faster.
    const [{ createListener }, { readJson }] = await Promise.all([import('./listener.ts'), import('./json-body.ts')])
    const getAllowedHosts = (): string[] => ctx.config.allowedHosts.concat(ctx.config.publicUrl ?? [])
    // Strips the query and fragment, because `publicUrl` may be a pasted private link that includes the token.
    const getPublicUrl = (): string | undefined => ctx.config.publicUrl?.replace(/\/*([?#].*)?$/, '')
    return {
      getPublicUrl,
      listen: (caller, options) => createListener(caller, options, getAllowedHosts),
      readJson,
    }
  },
})
