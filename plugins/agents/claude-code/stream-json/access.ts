// Maps access levels to Claude Code's permission modes.
import type { AgentEvent, SessionAdapter, SessionOptions } from '../../../contracts/index.ts'
import { createSessionError } from '../../../lib/session-error.ts'
import type { Connection } from './connection.ts'
import type { SettingsResponse } from './protocol.ts'

export const ACCESS_LEVELS: SessionAdapter['accessLevels'] = [
  {
    id: 'own',
    title: 'Your Claude Code settings',
    description: 'It uses the permission mode and rules of your Claude Code settings, and asks you here.',
  },
  { id: 'ask', title: 'Ask first', description: 'It asks before each edit or command that your rules do not allow.' },
  {
    id: 'edit',
    title: 'Edit files',
    description: 'It runs in accept-edits mode: it may edit files there. Other actions follow its own settings.',
  },
  { id: 'plan', title: 'Plan first', description: 'It explores without editing, and asks you to approve a plan.' },
  { id: 'auto', title: 'Auto', description: "Claude Code's classifier allows or blocks each action." },
]

export interface AccessControl {
  /** Derives the mode of the level `own` from the one in which Claude Code started, and applies `options.access`. */
  initialize(startMode: string, options: SessionOptions): Promise<void>
  setAccess(access: string): Promise<void>
  /** Reports a change that Claude Code made, as after a plan approval. */
  handleModeChange(mode: string): void
}

/** A resumed conversation keeps plan mode, and no other, unless the command line sets a mode. */
async function readOwnMode(connection: Connection, startMode: string, options: SessionOptions): Promise<string> {
  const hasModeArgument = options.extraArgs.some((argument) => argument.split('=')[0] === '--permission-mode')
  if (startMode !== 'plan' || !options.resumeId || hasModeArgument) return startMode
  const { sources } = await connection.sendRequest<SettingsResponse>('get_settings')
  // A project's settings are ignored, since a cloned repository must not select a more permissive mode.
  const ownerSources = sources.filter(({ source }) => source !== 'projectSettings' && source !== 'localSettings')
  const mode = ownerSources.map(({ settings }) => settings.permissions?.defaultMode).findLast(Boolean)
  return !mode || mode === 'manual' ? 'default' : mode
}

export function createAccessControl(connection: Connection, emit: (event: AgentEvent) => void): AccessControl {
  const modes = new Map(Object.entries({ own: '', ask: 'default', edit: 'acceptEdits', plan: 'plan', auto: 'auto' }))
  let currentMode: string | undefined
  let pendingChangeCount = 0

  const control: AccessControl = {
    async initialize(startMode, options) {
      modes.set('own', await readOwnMode(connection, startMode, options))
      currentMode = startMode
      await control.setAccess(options.access ?? 'own')
    },

    async setAccess(access) {
      const mode = modes.get(access)
      if (!mode) {
        const message = `access: expected one of ${[...modes.keys()].join(', ')}, got "${access}"`
        throw createSessionError({ cause: 'unsupported', message })
      }
      if (mode === currentMode) return
      const previousMode = currentMode
      currentMode = mode
      pendingChangeCount++
      try {
        await connection.sendRequest('set_permission_mode', { mode })
      } catch (error) {
        currentMode = previousMode
        throw error
      } finally {
        pendingChangeCount--
      }
    },

    handleModeChange(mode) {
      // Claude Code also repeats each change of ours, possibly after we have requested the next.
      if (currentMode === undefined || pendingChangeCount > 0 || mode === currentMode) return
      currentMode = mode
      const access = modes.keys().find((id) => modes.get(id) === mode)
      if (access) emit({ type: 'access', access })
    },
  }
  return control
}
