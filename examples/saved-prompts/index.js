// Prompts that you often send, as buttons above the composer. They are edited in Settings, or saved from a message.
import { definePlugin, Type } from 'backchannel'
import { UiModules } from 'backchannel/contracts'

const prompts = Type.Array(Type.String(), { default: ['Run the tests and fix what fails.'], title: 'Prompts' })

export default definePlugin({
  name: 'saved-prompts',
  config: { schema: Type.Object({ prompts }, { title: 'Saved prompts' }) },
  setup(ctx) {
    const file = new URL('./ui.js', import.meta.url)
    ctx.add(
      UiModules,
      { name: 'saved-prompts', slot: 'aboveComposer', file },
      { name: 'save-prompt', slot: 'messageActions', file },
    )
  },
})
