import { dirname } from 'node:path'
import { getErrorMessage } from '../../../../kernel/index.ts'
import { defineCheck, type Finding, type TunnelStatus } from '../../../contracts/index.ts'
import type { OpenaiTunnel, TunnelConfig } from './config.ts'
import { resolveCommand, readApiKey, formatNotInstalledError } from './launch.ts'

function checkRunningTunnel({ state, tunnelId, problem }: TunnelStatus, file: string): Finding {
  if (state === 'ready') return { state: 'ok', text: `${tunnelId} is ready` }
  if (!problem) return { state: 'warning', text: `${tunnelId} is connecting`, remedy: 'Check again in a minute.' }
  const hint = `Check openaiTunnel in ${file}. \`backchannel tunnel doctor\` tests the tunnel itself.`
  return { state: 'problem', text: problem, remedy: hint }
}

/** Checks only that the executable and the API key exist, without starting tunnel-client. */
async function checkTunnelConfig(tunnel: OpenaiTunnel, file: string): Promise<Finding[]> {
  const { default: which } = await import('which')
  const command = resolveCommand(tunnel, dirname(file))
  const errors = (await which(command, { nothrow: true })) ? [] : [formatNotInstalledError(command)]
  try {
    readApiKey(tunnel, dirname(file))
  } catch (error) {
    errors.push(getErrorMessage(error))
  }
  if (errors.length === 0) return [{ state: 'ok', text: `${tunnel.tunnelId} is set up, and starts with the service` }]
  return errors.map((text) => ({ state: 'problem', text, remedy: `The settings are under openaiTunnel in ${file}.` }))
}

export const tunnelCheck = defineCheck({
  name: 'tunnel',
  async run({ kernel: { config }, act }) {
    const { openaiTunnel } = config.saved as TunnelConfig
    if (!openaiTunnel) return []
    const status = await act('tunnel.status', {}).catch(() => undefined)
    return status && status.state !== 'off'
      ? [checkRunningTunnel(status, config.file)]
      : checkTunnelConfig(openaiTunnel, config.file)
  },
})
