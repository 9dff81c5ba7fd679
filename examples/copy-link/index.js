// An item in the chat menu that copies a Markdown link to the chat.
import { definePlugin } from 'backchannel'
import { UiModules } from 'backchannel/contracts'

export default definePlugin({
  name: 'copy-link',
  setup(ctx) {
    ctx.add(UiModules, { name: 'copy-link', slot: 'chatMenu', file: new URL('./ui.js', import.meta.url) })
  },
})
