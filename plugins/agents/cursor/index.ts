import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { defineAgentPlugin, MCP_SERVER_NAME, type ClientSetup } from '../../contracts/index.ts'
import { getServerEntryState, isStdioEntry, SERVER_ENTRY_PATH, updateServerEntry } from '../../lib/client-setup.ts'
import { buildServerEntry } from '../../lib/installation.ts'
import { openSettingsFile } from '../../lib/settings-file.ts'

const getSettingsPath = (): string => join(homedir(), '.cursor', 'mcp.json')

const client: ClientSetup = {
  async connect({ kernel }) {
    const settings = openSettingsFile(getSettingsPath())
    if (isStdioEntry(settings.get(...SERVER_ENTRY_PATH))) updateServerEntry(settings, kernel)
    else settings.set(SERVER_ENTRY_PATH, buildServerEntry(kernel))
    settings.save()
    return [{ text: `${getSettingsPath()} has the MCP server "${MCP_SERVER_NAME}". Restart Cursor if it is open.` }]
  },

  async disconnect() {
    const settings = openSettingsFile(getSettingsPath())
    settings.set(SERVER_ENTRY_PATH, undefined)
    settings.save()
  },

  async getState(kernel) {
    if (!existsSync(dirname(getSettingsPath()))) return { kind: 'notInstalled' }
    return getServerEntryState(openSettingsFile(getSettingsPath()).get(...SERVER_ENTRY_PATH), kernel)
  },
}

export default defineAgentPlugin({
  name: 'cursor',
  localAgent: { name: 'cursor', title: 'Cursor', client },
  acpAgent: {
    name: 'cursor',
    title: 'Cursor',
    program: 'cursor-agent',
    args: ['acp'],
    signInHint: 'Run `cursor-agent login` in a terminal.',
    credentialVariables: ['CURSOR_API_KEY'],
  },
})
