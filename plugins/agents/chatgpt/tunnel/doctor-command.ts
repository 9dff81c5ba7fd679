import { BackchannelError, getErrorMessage } from '../../../../kernel/index.ts'
import { defineCommand, type CommandContext } from '../../../contracts/index.ts'
import type { TunnelConfig } from './config.ts'
import { buildInvocation, maskSecrets, formatNotInstalledError, type Invocation } from './launch.ts'

const TIMEOUT_MS = 60_000

async function buildDoctorInvocation(cli: CommandContext): Promise<Invocation> {
  const { config } = cli.kernel
  if (config.error) throw new BackchannelError('invalid', 'invalid_config', `First fix ${config.error}`)
  const { openaiTunnel } = config.saved as TunnelConfig
  if (!openaiTunnel) throw new BackchannelError('invalid', 'invalid_config', `${config.file} has no openaiTunnel.`)
  const { origin, token } = await cli.reach('agent')
  try {
    return buildInvocation(['doctor', '--explain'], openaiTunnel, cli.kernel, { url: `${origin}/mcp`, token })
  } catch (error) {
    throw new BackchannelError('invalid', 'invalid_config', getErrorMessage(error))
  }
}

/** Run directly, `tunnel-client doctor` lacks the tunnel id, key and URL, and so reports false errors. */
export const tunnelDoctorCommand = defineCommand({
  usage: 'tunnel doctor',
  description: "run tunnel-client's own diagnosis with this tunnel's id, key and URL",
  async run(cli) {
    const { command, args, env, secrets } = await buildDoctorInvocation(cli)
    const { execa } = await import('execa')
    const result = await execa(command, args, {
      env,
      stdin: 'ignore',
      all: true,
      timeout: TIMEOUT_MS,
      killDescendants: true,
      reject: false,
    })
    if (result.all) cli.print(maskSecrets(result.all, secrets))
    if (!result.failed) return
    const outcome = result.timedOut
      ? `timed out after ${TIMEOUT_MS / 1000} s`
      : `failed (${result.code ?? result.signal ?? `exit code ${result.exitCode}`})`
    const message = result.code === 'ENOENT' ? formatNotInstalledError(command) : `\`tunnel-client doctor\` ${outcome}.`
    throw new BackchannelError('unavailable', 'problems_found', message)
  },
})
