import { BackchannelError } from '../../../kernel/index.ts'
import { defineCommand, Http, type Device } from '../../contracts/index.ts'
import { formatDateTime } from '../../lib/format-time.ts'
import { listPairedThrough } from '../../lib/paired-devices.ts'

function formatDevices(devices: Device[]): string {
  const nameWidth = Math.max(...devices.map(({ name }) => name.length))
  return devices
    .map(({ id, name, lastSeenAt }) => `${id}  ${name.padEnd(nameWidth)}  last seen ${formatDateTime(lastSeenAt)}`)
    .join('\n')
}

function findDevice(devices: Device[], idOrName: string): Device {
  const device = devices.find(({ id }) => id === idOrName)
  const matches = device ? [device] : devices.filter(({ name }) => name.toLowerCase() === idOrName.toLowerCase())
  if (matches.length === 1) return matches[0]!
  const message =
    matches.length === 0
      ? `No paired device has the id or name "${idOrName}". \`backchannel device list\` lists them.`
      : `${matches.length} devices are named "${idOrName}". Give the id of one:\n${formatDevices(matches)}`
  throw new BackchannelError('not_found', 'unknown_device', message)
}

const pairCommand = defineCommand({
  usage: 'device pair',
  description: 'show a QR code that pairs one phone or browser within ten minutes',
  async run(cli) {
    const { code, url } = await cli.act('device.createPairingCode', {})
    const { renderUnicodeCompact } = await import('uqr')
    cli.print(`${renderUnicodeCompact(url, { border: 2 })}\n${url}\n`)
    cli.print(`Scan it, open the link, or enter ${code} in the app. It works once, within ten minutes.`)
    if (!(await cli.kernel.use(Http)).getPublicUrl()) {
      cli.print('A phone reaches this address only through SSH forwarding. For other routes, see Settings → Devices.')
    }
  },
})

const listCommand = defineCommand({
  usage: 'device list',
  description: 'list the paired devices',
  options: { '--json': 'print JSON' },
  async run(cli) {
    const { devices } = await cli.act('device.list', {})
    if (cli.options.json) return cli.print(JSON.stringify({ devices }, null, 2))
    cli.print(formatDevices(devices) || 'No device is paired. `backchannel device pair` pairs one.')
  },
})

const revokeCommand = defineCommand({
  usage: 'device revoke <device>',
  description: 'sign out one device, by its id or name',
  options: { '--include-paired': 'also sign out the devices that were paired through it' },
  async run(cli) {
    const { devices } = await cli.act('device.list', {})
    const { id, name } = findDevice(devices, cli.args[0]!)
    const includePaired = !!cli.options.includePaired
    await cli.act('device.revoke', { id, includePaired })
    cli.print(`Revoked "${name}".`)
    const pairedDevices = listPairedThrough(devices, id)
    if (pairedDevices.length === 0) return
    const outcome = includePaired ? 'are revoked too' : 'still have access. Revoke any that you do not recognize'
    cli.print(`These were paired through it, and ${outcome}:\n${formatDevices(pairedDevices)}`)
  },
})

export const deviceCommands = [pairCommand, listCommand, revokeCommand]
