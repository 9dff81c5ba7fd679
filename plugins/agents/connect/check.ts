import { getErrorMessage, type Kernel } from '../../../kernel/index.ts'
import { defineCheck, type ClientSetupState, type Finding } from '../../contracts/index.ts'
import { formatCliCommand } from '../../lib/installation.ts'
import { formatAlternatives, listLocalClients, type LocalClient } from './clients.ts'

/** The finding for `state`. Its `text` follows the client's title. */
function describeState(state: ClientSetupState): Finding | undefined {
  switch (state.kind) {
    case 'notInstalled':
      return undefined
    case 'connected':
      return { state: 'ok', text: 'is connected.' }
    case 'notConnected':
      return { state: 'warning', text: 'is installed, but not connected.' }
    case 'foreignEntry':
      return { state: 'warning', text: 'has a server "backchannel" that does not run this installation.' }
    case 'missingNode':
      return { state: 'problem', text: `starts Backchannel with ${state.nodePath}, which no longer exists.` }
    case 'versionedNode':
      return {
        state: 'warning',
        text: `starts Backchannel with ${state.nodePath}, which an upgrade of Node may remove.`,
      }
    case 'missingHooks':
      return {
        state: 'warning',
        text: `lacks Backchannel's hooks for ${state.events.join(', ')}, so its chat misses those events.`,
      }
    case 'custom':
      return state.finding
  }
}

async function checkClient(kernel: Kernel, { name, title, client }: LocalClient): Promise<Finding | undefined> {
  const command = formatCliCommand(kernel, 'connect', name)
  try {
    const finding = describeState(await client.getState(kernel))
    if (!finding) return undefined
    const text = `${title} ${finding.text}`
    if (finding.state === 'ok') return { state: 'ok', text }
    return { state: finding.state, text, remedy: finding.remedy ?? `Run \`${command}\`.` }
  } catch (error) {
    const text = `${title}: ${getErrorMessage(error)}`
    return { state: 'warning', text, remedy: `Fix that, then run \`${command}\`.` }
  }
}

export const clientsCheck = defineCheck({
  name: 'clients',
  async run({ kernel }) {
    const clients = listLocalClients(kernel)
    const results = await Promise.all(clients.map((client) => checkClient(kernel, client)))
    const findings = results.filter((finding) => finding !== undefined)
    if (findings.length > 0 || clients.length === 0) return findings
    return [{ state: 'ok', text: `No ${formatAlternatives(clients.map(({ title }) => title))} is installed here.` }]
  },
})
