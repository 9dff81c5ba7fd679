// Reads Tailscale's status, and derives the commands that serve the owner app through it. Runs none of them.
import { execa } from 'execa'
import which from 'which'
import type { Kernel } from '../../../kernel/index.ts'
import type { RemoteAccess } from '../../contracts/index.ts'
import { buildMinimalEnvironment } from '../../lib/child-environment.ts'
import { formatCliCommand } from '../../lib/installation.ts'
import { formatTerminalCommand } from '../../lib/shell-quoting.ts'

const STATUS_TIMEOUT_MS = 5000
/** The macOS app does not put its command on PATH. */
const MACOS_EXECUTABLE = '/Applications/Tailscale.app/Contents/MacOS/Tailscale'
const DNS_NAME = /^([a-z\d-]+(?:\.[a-z\d-]+)+)\.?$/i

/** The fields of `tailscale status --json` that are used. */
interface TailscaleStatus {
  BackendState?: string
  Self?: { DNSName?: string }
  CertDomains?: string[] | null
}

type TailscaleSetup = Omit<RemoteAccess, 'publicUrl'>

/** Returns `undefined` if the program fails, as it does when its daemon is not running. */
async function readStatus(executable: string): Promise<TailscaleStatus | undefined> {
  try {
    const { stdout } = await execa(executable, ['status', '--json'], {
      // Without this variable, the macOS executable may open its window.
      env: buildMinimalEnvironment({ variables: { TAILSCALE_BE_CLI: '1' } }),
      extendEnv: false,
      stdin: 'ignore',
      timeout: STATUS_TIMEOUT_MS,
      killSignal: 'SIGKILL',
    })
    return JSON.parse(stdout)
  } catch {
    return undefined
  }
}

export async function detectTailscale(kernel: Kernel, port: string): Promise<TailscaleSetup> {
  const pathExecutable = await which('tailscale', { nothrow: true })
  const executable = pathExecutable ?? (await which(MACOS_EXECUTABLE, { nothrow: true }))
  if (!executable) {
    const text = 'Install Tailscale from tailscale.com/download on the computer and the phone, and sign in on both.'
    return { tailscale: 'not_installed', steps: [{ text }] }
  }
  // On Linux, only root or a configured operator may change Tailscale's settings.
  const prefix = process.platform === 'linux' && process.getuid!() !== 0 ? ['sudo'] : []
  const formatCommand = (...args: string[]): string =>
    formatTerminalCommand([...prefix, pathExecutable ? 'tailscale' : executable, ...args])

  const status = await readStatus(executable)
  if (status?.BackendState !== 'Running') {
    const text = !status
      ? 'Tailscale does not respond. Start its app or service, then connect:'
      : status.BackendState === 'NeedsMachineAuth'
        ? 'Approve this computer in Tailscale’s admin console, then connect:'
        : 'Connect this computer to your tailnet:'
    return { tailscale: 'not_connected', steps: [{ text, command: formatCommand('up') }] }
  }

  const hostname = DNS_NAME.exec(String(status.Self?.DNSName))?.[1]
  const steps: RemoteAccess['steps'] = []
  if (!hostname || !status.CertDomains?.length) {
    steps.push({ text: 'Enable MagicDNS and HTTPS certificates on the DNS page of Tailscale’s admin console.' })
  }
  if (!hostname) return { tailscale: 'connected', steps }

  const tailscaleUrl = `https://${hostname}`
  if ((kernel.config.saved.agentChat as { port: number | null }).port === null) {
    const command = formatCliCommand(kernel, 'config', 'set', 'agentChat.port', port)
    steps.push({ text: 'Keep the current port across restarts:', command })
  }
  steps.push(
    { text: 'Serve the app to your tailnet over HTTPS:', command: formatCommand('serve', '--bg', port) },
    {
      text: 'Allow that address, and use it in pairing links:',
      command: formatCliCommand(kernel, 'config', 'set', 'publicUrl', tailscaleUrl),
    },
  )
  return { tailscale: 'connected', tailscaleUrl, steps }
}
