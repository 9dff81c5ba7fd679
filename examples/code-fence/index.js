// A composer tool that wraps the draft in a Markdown code block.
import { definePlugin } from 'backchannel'
import { UiModules } from 'backchannel/contracts'

export default definePlugin({
  name: 'code-fence',
  setup(ctx) {
    ctx.add(UiModules, { name: 'code-fence', slot: 'composerTools', file: new URL('./ui.js', import.meta.url) })
  },
})
