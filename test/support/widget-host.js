// Runs in the browser: the MCP Apps SDK's own host, with the widget in a sandboxed frame.
import { AppBridge, PostMessageTransport } from '@modelcontextprotocol/ext-apps/app-bridge'

window.hostWidget = async (html, toolResult) => {
  const frame = Object.assign(document.createElement('iframe'), { sandbox: 'allow-scripts', width: 700, height: 540 })
  document.body.append(frame)
  const bridge = new AppBridge(null, { name: 'test host', version: '1' }, { serverTools: {} })
  const requests = (window.requests = { open: 0, most: 0 })
  bridge.oncalltool = async (params, { mcpReq }) => {
    requests.most = Math.max(requests.most, ++requests.open)
    const cancelled = new Promise((resolve) => mcpReq.signal.addEventListener('abort', () => resolve({ content: [] })))
    return Promise.race([window.callTool(params), cancelled]).finally(() => requests.open--)
  }
  bridge.oninitialized = () => bridge.sendToolResult(toolResult)
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow))
  // The policy that hosts apply if a widget requests no further permissions.
  const policy = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:"
  frame.srcdoc = html.replace('<head>', `<head><meta http-equiv="Content-Security-Policy" content="${policy}">`)
}
