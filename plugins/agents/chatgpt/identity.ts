import { definePlugin } from '../../../kernel/index.ts'
import { IdentityResolvers, WidgetHosts } from '../../contracts/index.ts'

const META_KEY = 'openai/session'

/** Identifies the conversation of a ChatGPT call. A separate plugin, so that disabling the driver detaches no chat. */
export default definePlugin({
  name: 'chatgpt-identity',
  setup(ctx) {
    ctx.add(IdentityResolvers, {
      name: META_KEY,
      resolveIdentity: (meta) => (META_KEY in meta ? { agent: 'ChatGPT', conversationId: meta[META_KEY] } : undefined),
    })
    ctx.add(WidgetHosts, {
      name: META_KEY,
      metaKeyPrefix: 'openai/',
      buildMountingToolMeta: (resourceUri) => ({ 'openai/outputTemplate': resourceUri }),
      widgetToolMeta: { 'openai/visibility': 'private', 'openai/widgetAccessible': true },
    })
  },
})
