import type { Kernel } from '../../../kernel/index.ts'
import type { McpAddress, SetupStep } from '../../contracts/index.ts'
import { formatCliCommand } from '../../lib/installation.ts'

const MENU_PATH = 'Plugins → Add custom MCP server'
const PERMISSION_STEP: SetupStep = {
  text: "In the plugin's settings, set its permission to allow all actions. Otherwise ChatGPT waits for your approval of each reply. That also allows any tools that you have bridged.",
}

/** `address` is `undefined` while the service is not running. */
export function buildSetupSteps(kernel: Kernel, address: McpAddress | undefined): SetupStep[] {
  const { tunnelId } = (kernel.config.saved.openaiTunnel ?? {}) as { tunnelId?: string }
  if (tunnelId) {
    return [
      { text: `In ChatGPT, choose ${MENU_PATH}, with no authentication and this tunnel:`, paste: tunnelId },
      PERMISSION_STEP,
    ]
  }
  const openaiTunnelStep = {
    text:
      "ChatGPT needs a tunnel to this computer. For OpenAI's own, install tunnel-client, and create a tunnel and a runtime key on OpenAI's platform. " +
      `Save this as ${kernel.config.file}, or merge it into that file, with the key in tunnel.key beside it. Then in ChatGPT choose ${MENU_PATH}, with that tunnel and no authentication.`,
    paste: '{ "openaiTunnel": { "tunnelId": "tunnel_YOUR_ID", "apiKeyRef": "file:tunnel.key" } }',
  }
  const otherTunnelStep = address
    ? {
        text: `Only if you use another HTTPS tunnel instead: point it at ${new URL(address.url).origin}, add its host name to "allowedHosts", and give the plugin this secret address:`,
        paste: `https://YOUR-TUNNEL/mcp/${address.token}`,
      }
    : { text: 'For any other tunnel, start Backchannel and run this again:', paste: formatCliCommand(kernel, 'serve') }
  return [openaiTunnelStep, otherTunnelStep, PERMISSION_STEP]
}
