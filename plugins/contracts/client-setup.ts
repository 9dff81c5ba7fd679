import type { Kernel } from '../../kernel/index.ts'
import type { Finding } from './checks.ts'
import type { CommandContext } from './cli.ts'
import type { SetupStep } from './connections.ts'

/** The state of an agent's MCP config and hooks, which `doctor` reports. */
export type ClientSetupState =
  /** `foreignEntry` does not run this installation: the owner wrote it, or the installation has moved. */
  | { kind: 'notInstalled' | 'notConnected' | 'foreignEntry' | 'connected' }
  | { kind: 'missingNode' | 'versionedNode'; nodePath: string }
  | { kind: 'missingHooks'; events: string[] }
  /** `finding.text` follows the agent's title. The default `finding.remedy` is to run `connect` again. */
  | { kind: 'custom'; finding: Finding }

/** How `connect` configures an agent as an MCP client. */
export interface ClientSetup {
  /** Returns the changes made, and any steps that remain for the owner. */
  connect(cli: CommandContext): Promise<SetupStep[]>
  /** Removes the server entry, hooks and permissions that `connect` added. */
  disconnect(kernel: Kernel): Promise<void>
  /** Must not modify any file. */
  getState(kernel: Kernel): Promise<ClientSetupState>
  /** This client's flags for `connect`, as in `Command.options`. */
  options?: Record<string, string>
  /** Shown in Settings after the `connect` command. */
  extraSteps?: SetupStep[]
  /** Runs in `backchannel mcp`. Returns the calling conversation's id if this agent is the parent process. */
  getSessionId?(): string | undefined
}
