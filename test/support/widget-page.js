import { join } from 'node:path'
import { build } from 'rolldown'

/** Makes a blank page a host, whose `hostWidget(html, toolResult)` shows a widget. Its calls go to `callTool`. */
export async function prepareWidgetHost(page, callTool) {
  const input = join(import.meta.dirname, 'widget-host.js')
  const { output } = await build({
    input,
    platform: 'browser',
    write: false,
    output: { format: 'iife' },
    logLevel: 'silent',
  })
  await page.exposeFunction('callTool', (params) => callTool(params).catch(() => ({ content: [] })))
  await page.addScriptTag({ content: output[0].code })
}
