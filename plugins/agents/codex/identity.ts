import { definePlugin } from '../../../kernel/index.ts'
import { IdentityResolvers } from '../../contracts/index.ts'

const META_KEY = 'threadId'

/** Identifies the conversation of a Codex call. A separate plugin, so that disabling the driver detaches no chat. */
export default definePlugin({
  name: 'codex-identity',
  setup(ctx) {
    ctx.add(IdentityResolvers, {
      name: META_KEY,
      resolveIdentity: (meta) => (META_KEY in meta ? { agent: 'Codex', conversationId: meta[META_KEY] } : undefined),
    })
  },
})
