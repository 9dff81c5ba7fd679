import { definePlugin } from '../../../kernel/index.ts'
import { IdentityResolvers, ToolExtensions } from '../../contracts/index.ts'

const META_KEY = 'claudecode/toolUseId'

/** Recognises a Claude Code call. It has no conversation id; `backchannel mcp` adds one as `StdioMeta.session`. */
export default definePlugin({
  name: 'claude-code-identity',
  setup(ctx) {
    ctx.add(IdentityResolvers, {
      name: META_KEY,
      resolveIdentity: (meta) => (META_KEY in meta ? { agent: 'Claude Code' } : undefined),
    })
    // Claude Code would otherwise hide each description until the model searches for it. Its `tools/list` has no
    // `META_KEY`, so every caller gets this, except a live session: most of its turns use none of the tools.
    ctx.add(ToolExtensions, {
      meta: (_, { isLiveSession }) => (isLiveSession ? undefined : { 'anthropic/alwaysLoad': true }),
    })
  },
})
