// What "Allow for this chat" permits.
import type { PermissionRequest, PermissionUpdate } from './protocol.ts'

const ACCEPT_EDITS: PermissionUpdate = { type: 'setMode', mode: 'acceptEdits', destination: 'session' }

function isGrant(update: PermissionUpdate): boolean {
  if (update.type === 'addRules') return update.behavior === 'allow'
  if (update.type === 'setMode') return update.mode === 'acceptEdits'
  return update.type === 'addDirectories'
}

/** Claude Code suggests saving most rules in a settings file. The destination `session` keeps them in its memory. */
export function listGrants(request: PermissionRequest): PermissionUpdate[] {
  if (request.tool_name === 'ExitPlanMode') return [ACCEPT_EDITS]
  if (request.suppress_always_allow_rule) return []
  return (request.permission_suggestions ?? []).filter(isGrant).map((update) => ({ ...update, destination: 'session' }))
}

function listScopes(grant: PermissionUpdate): string[] {
  if (grant.type === 'setMode') return ['all edits in the project']
  if (grant.type === 'addDirectories') return grant.directories.map((directory) => `files in ${directory}`)
  return grant.rules.map(({ toolName, ruleContent }) => {
    if (!ruleContent) return toolName
    return toolName === 'Bash' ? ruleContent : `${toolName}(${ruleContent})`
  })
}

export const describeGrants = (grants: PermissionUpdate[]): string => grants.flatMap(listScopes).join(', ')

/** The arguments that restore `grant` in a later process. The session manager restores a mode as the access level. */
export function buildGrantArgs(grant: PermissionUpdate): string[] {
  if (grant.type === 'setMode') return []
  if (grant.type === 'addDirectories') return grant.directories.map((directory) => `--add-dir=${directory}`)
  // `--allowedTools` could split a rule with a parenthesis into broader rules, so the owner is asked again instead.
  return grant.rules
    .filter(({ ruleContent = '' }) => !/[()\\]/.test(ruleContent))
    .map(({ toolName, ruleContent }) => `--allowedTools=${toolName}${ruleContent ? `(${ruleContent})` : ''}`)
}
