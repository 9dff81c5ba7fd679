// A tool that posts a transcript entry with a `kind` and `data`, and the renderer that draws it.
import { definePlugin, Type } from 'backchannel'
import { AgentTools, Chat, defineTool, UiModules } from 'backchannel/contracts'

const kind = 'test-results'

export default definePlugin({
  name: 'test-results',
  needs: { chat: Chat },
  setup(ctx, { chat }) {
    const reportTool = defineTool({
      name: 'test_results_report',
      title: 'Report test results',
      description: 'Shows the owner the result of a test run.',
      input: { passed: Type.Integer({ minimum: 0 }), failed: Type.Integer({ minimum: 0 }) },
      annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: false },
      run({ passed, failed }, call) {
        // `text` is used wherever the renderer is not: in search, exports and the widget.
        const text = `Tests: ${passed} passed, ${failed} failed.`
        chat.postEntry(chat.idOf(call), { role: 'agent', text, kind, data: { passed, failed } })
        return { posted: true }
      },
    })
    ctx.add(AgentTools, reportTool)
    ctx.add(UiModules, { name: 'test-results', slot: 'entry', kind, file: new URL('./ui.js', import.meta.url) })
  },
})
