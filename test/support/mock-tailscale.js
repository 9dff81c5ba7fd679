import { chmodSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { createTempDirectory, writeTestFile } from './directories.js'

/** The output of `tailscale status --json` on a connected computer without peers. */
const CONNECTED_STATUS = {
  Version: '1.90.6',
  TUN: true,
  BackendState: 'Running',
  AuthURL: '',
  TailscaleIPs: ['100.101.102.103'],
  Self: { HostName: 'Desk', DNSName: 'desk.tail1234.ts.net.', OS: 'linux', Online: true },
  Health: [],
  MagicDNSSuffix: 'tail1234.ts.net',
  CurrentTailnet: { Name: 'owner@example.com', MagicDNSSuffix: 'tail1234.ts.net', MagicDNSEnabled: true },
  CertDomains: ['desk.tail1234.ts.net'],
  Peer: null,
}

const SCRIPT = `#!/bin/sh
[ "$*" = "status --json" ] || exit 2
cat "$(dirname "$0")/status.json"
`

/** `path` is a PATH on which `tailscale` is the mock. `setStatus` takes fields to override, or the raw output. */
export function createMockTailscale() {
  const directory = createTempDirectory({ tailscale: SCRIPT, 'status.json': CONNECTED_STATUS })
  chmodSync(join(directory, 'tailscale'), 0o755)
  return {
    path: directory + delimiter + process.env.PATH,
    setStatus: (status) =>
      writeTestFile(directory, 'status.json', typeof status === 'string' ? status : { ...CONNECTED_STATUS, ...status }),
  }
}
