import { BackchannelError } from '../../../kernel/index.ts'
import type { Environment } from '../../lib/child-environment.ts'

/** The command line and environment of the service. It does not depend on the login shell's environment. */
export interface LaunchSpec {
  argv: string[]
  home: string
  variables: Record<string, string>
}

/** What an installed definition runs. */
export interface InstalledLaunchSpec extends Omit<LaunchSpec, 'home'> {
  /** Settings that this version writes and the definition lacks. */
  missingSettings: string[]
}

/** An adapter for the operating system's service manager. */
export interface ServiceManager {
  name: string
  definitionFile: string
  formatDefinition(launch: LaunchSpec): string | Promise<string>
  parseDefinition(definition: string): InstalledLaunchSpec | Promise<InstalledLaunchSpec>
  /** Enables `definitionFile`, so that the service starts at the next login. */
  enable(): Promise<void>
  start(): Promise<void>
  /** Resolves when the service has exited, or immediately if it was not running. */
  stop(): Promise<void>
  /** Reverses `enable`, and calls `removeFile` at the step where the definition must be deleted. */
  disable(removeFile: () => void): Promise<void>
  listHints(launch: LaunchSpec): string[]
}

export async function runManagerCommand(env: Environment, program: string, ...args: string[]): Promise<void> {
  const { execa } = await import('execa')
  const result = await execa(program, args, { env, reject: false, timeout: 60_000, stdin: 'ignore' })
  if (!result.failed) return
  const cause = result.code === 'ENOENT' ? `${program} is not on the PATH` : result.stderr || result.shortMessage
  throw new BackchannelError(
    'unavailable',
    'service_manager_failed',
    `\`${[program, ...args].join(' ')}\` failed: ${cause}`,
  )
}

export const ignoreError = (): void => {}
