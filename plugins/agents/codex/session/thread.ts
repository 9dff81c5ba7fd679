// Starts or resumes a thread, and sets its sandbox.
import { join, resolve } from 'node:path'
import type { SessionOptions } from '../../../contracts/index.ts'
import { createSessionError } from '../../../lib/session-error.ts'
import type { RpcClient } from '../rpc-client.ts'
import type { ExtraSettings } from './extra-args.ts'
import type { CodexConfig, ThreadSettings } from './protocol.ts'
import { applyOverrides, buildServerOverrides, readProfile, type ConfigOverrides } from './thread-config.ts'

export interface Thread {
  id: string
  /** Applies from the next turn. */
  setAccess(access: string): Promise<void>
}

const READ_ONLY_PROFILE = 'backchannel-read-only'

/**
 * A command that matches one of the owner's `allow` rules runs outside Codex's `read-only` sandbox. Under a permission
 * profile that denies reading some path, no command does, so this profile denies a path that does not exist.
 */
const buildReadOnlyParams = (codexHome: string, profile: ConfigOverrides): object => ({
  permissions: READ_ONLY_PROFILE,
  approvalPolicy: 'never',
  ephemeral: true,
  disableMcp: true,
  config: {
    ...profile,
    [`permissions.${READ_ONLY_PROFILE}`]: {
      filesystem: { ':root': 'read', [join(codexHome, READ_ONLY_PROFILE)]: 'deny' },
    },
    // Hooks and `notify` run outside the sandbox.
    'features.hooks': false,
    notify: [],
    // Another agent may have edited AGENTS.md, which Codex would load as instructions.
    project_doc_max_bytes: 0,
  },
})

/** The parameters of `thread/settings/update`, by access level. */
function buildAccessSettings(
  ownSettings: ThreadSettings,
  workspace: NonNullable<CodexConfig['sandbox_workspace_write']>,
): Map<string, object> {
  const { activePermissionProfile, sandbox } = ownSettings
  const workspaceWrite = {
    type: 'workspaceWrite',
    writableRoots: workspace.writable_roots ?? [],
    networkAccess: workspace.network_access ?? false,
    excludeTmpdirEnvVar: workspace.exclude_tmpdir_env_var ?? false,
    excludeSlashTmp: workspace.exclude_slash_tmp ?? false,
  }
  return new Map<string, object>([
    ['own', activePermissionProfile ? { permissions: activePermissionProfile.id } : { sandboxPolicy: sandbox }],
    ['read-only', { sandboxPolicy: { type: 'readOnly', networkAccess: false } }],
    ['edit', { sandboxPolicy: workspaceWrite }],
    ['full', { sandboxPolicy: { type: 'dangerFullAccess' } }],
  ])
}

/** Without this check, a signed-out Codex fails only after it has retried its first model request several times. */
async function assertSignedIn(client: RpcClient): Promise<void> {
  const status = await client.sendRequest<{ account: object | null; requiresOpenaiAuth: boolean }>('account/read', {})
  if (status.requiresOpenaiAuth && !status.account) {
    throw createSessionError({ cause: 'sign_in', message: 'No account or API key was found.', isPromptUnread: true })
  }
}

export async function openThread(
  client: RpcClient & { codexHome: string },
  { resumeId, directory, model, effort, access = 'own', mcp, isReadOnly }: SessionOptions,
  extraSettings: ExtraSettings,
): Promise<Thread> {
  const profile = await readProfile(client.codexHome, extraSettings)
  const [{ config }] = await Promise.all([
    client.sendRequest<{ config: CodexConfig }>('config/read', { cwd: directory }),
    // `account/read` describes the server's provider, not the profile's.
    profile.model_provider ? undefined : assertSignedIn(client),
  ])
  const addedRoots = extraSettings.addedDirectories.map((path) => resolve(directory, path))
  // `thread/start` takes the directory from the process. Given `cwd` and a writable sandbox, it would record the
  // project as trusted in the owner's config.
  const ownParams = { config: profile, runtimeWorkspaceRoots: [directory, ...addedRoots] }
  const params = isReadOnly
    ? { ...ownParams, ...buildReadOnlyParams(client.codexHome, profile) }
    : {
        ...ownParams,
        model,
        experimentalRawEvents: true,
        config: {
          ...profile,
          ...buildServerOverrides(mcp, config, profile),
          ...(effort && { model_reasoning_effort: effort }),
        },
      }

  /** A resumed thread has the permissions of its last turn, so a temporary thread resolves the owner's settings. */
  async function resumeThread(threadId: string): Promise<ThreadSettings> {
    const settings = await client.sendRequest<ThreadSettings>('thread/start', {
      ...ownParams,
      ephemeral: true,
      disableMcp: true,
    })
    const { approvalPolicy, approvalsReviewer } = settings
    const resumeParams = { ...params, threadId, cwd: directory, approvalPolicy, approvalsReviewer, excludeTurns: true }
    await Promise.all([
      client.sendRequest('thread/resume', resumeParams),
      client.sendRequest('thread/unsubscribe', { threadId: settings.thread.id }),
    ])
    return settings
  }

  const ownSettings = await (resumeId
    ? resumeThread(resumeId)
    : client.sendRequest<ThreadSettings>('thread/start', params))
  const id = resumeId ?? ownSettings.thread.id
  const workspace = applyOverrides(config.sandbox_workspace_write, 'sandbox_workspace_write', profile)
  const accessSettings = buildAccessSettings(ownSettings, workspace)

  async function setAccess(level: string): Promise<void> {
    const settings = accessSettings.get(level)
    if (!settings) throw createSessionError({ cause: 'unsupported', message: `Codex has no access level "${level}".` })
    await client.sendRequest('thread/settings/update', { threadId: id, ...settings })
  }

  if (resumeId || access !== 'own') await setAccess(access)
  return { id, setAccess }
}
