// Translates `extraArgs`, which are options of `codex exec`, for `codex app-server`.
import { parseArgs } from 'node:util'
import { createSessionError } from '../../../lib/session-error.ts'

export interface ExtraSettings {
  /** The options of `codex app-server`. */
  serverArgs: string[]
  /** The config keys that `serverArgs` set, which take precedence over the profile. */
  overriddenKeys: string[]
  profile?: string
  addedDirectories: string[]
}

/** Options whose value is that of a config key. */
const CONFIG_KEYS: Record<string, string> = {
  model: 'model',
  effort: 'model_reasoning_effort',
  sandbox: 'sandbox_mode',
  'ask-for-approval': 'approval_policy',
  'approvals-reviewer': 'approvals_reviewer',
  'web-search': 'web_search',
  'service-tier': 'service_tier',
  'reasoning-summary': 'model_reasoning_summary',
  verbosity: 'model_verbosity',
}

const FULL_ACCESS = { sandbox_mode: 'danger-full-access', approval_policy: 'never' }

/** Flags that are equivalent to config values. Every session has the effect of those with none. */
const FLAG_CONFIGS: Record<string, Record<string, string>> = {
  'full-auto': { sandbox_mode: 'workspace-write' },
  'approve-for-me': { sandbox_mode: 'workspace-write', approvals_reviewer: 'auto_review' },
  'dangerously-bypass-approvals-and-sandbox': FULL_ACCESS,
  yolo: FULL_ACCESS,
  search: { web_search: 'live' },
  'skip-git-repo-check': {},
  json: {},
}

const SHORT_NAMES: Record<string, string> = {
  config: 'c',
  model: 'm',
  profile: 'p',
  sandbox: 's',
  'ask-for-approval': 'a',
}
const VALUE_OPTION_NAMES = [...Object.keys(CONFIG_KEYS), 'config', 'enable', 'disable', 'profile', 'add-dir']
const VALUE_OPTIONS = Object.fromEntries(
  VALUE_OPTION_NAMES.map((name) => [
    name,
    { type: 'string' as const, ...(SHORT_NAMES[name] && { short: SHORT_NAMES[name] }) },
  ]),
)

export const createArgumentError = (argument: string, reason: string): Error =>
  createSessionError({
    cause: 'unsupported',
    message: `commandAgents.codex.extraArgs: "${argument}" ${reason}.`,
    isPromptUnread: true,
  })

const NO_EQUIVALENT = 'has no equivalent in `codex app-server`. Remove it, or replace it with `-c key=value`'

const formatOverride = ([key, value]: [string, string]): string => `${key}=${JSON.stringify(value)}`

export function parseExtraArgs(args: string[]): ExtraSettings {
  const settings: ExtraSettings = { serverArgs: [], overriddenKeys: [], addedDirectories: [] }
  const configOverrides: string[] = []
  // As in `codex exec`, a dedicated option takes precedence over `-c` in either order.
  const optionOverrides: string[] = []

  for (const token of parseArgs({ args, options: VALUE_OPTIONS, strict: false, tokens: true }).tokens) {
    if (token.kind !== 'option') throw createArgumentError(args[token.index]!, NO_EQUIVALENT)
    const { name, rawName } = token
    if (!VALUE_OPTION_NAMES.includes(name)) {
      if (token.value !== undefined) throw createArgumentError(args[token.index]!, NO_EQUIVALENT)
      if (name === 'strict-config') settings.serverArgs.push(rawName)
      else if (!Object.hasOwn(FLAG_CONFIGS, name)) throw createArgumentError(rawName, NO_EQUIVALENT)
      else optionOverrides.push(...Object.entries(FLAG_CONFIGS[name]!).map(formatOverride))
      continue
    }

    // Codex reads `-m=value` as `-m value`.
    const value = token.inlineValue && rawName.length === 2 ? token.value.replace(/^=/, '') : token.value
    if (!value || value.startsWith('-')) throw createArgumentError(rawName, 'requires a value')
    if (name === 'config') configOverrides.push(value)
    else if (name === 'profile') settings.profile = value
    else if (name === 'add-dir') settings.addedDirectories.push(value)
    else if (name === 'enable' || name === 'disable') optionOverrides.push(`features.${value}=${name === 'enable'}`)
    else optionOverrides.push(formatOverride([CONFIG_KEYS[name]!, value]))
  }

  for (const override of [...configOverrides, ...optionOverrides]) {
    settings.serverArgs.push('-c', override)
    settings.overriddenKeys.push(override.split('=')[0]!.trim())
  }
  return settings
}
