import type { Kernel, Plugin } from '../../kernel/index.ts'
import type { AcpAgent } from './acp-agents.ts'
import type { SetupStep } from './connections.ts'
import type { LocalAgent } from './local-agents.ts'

export interface McpAddress {
  url: string
  token: string
}

/** An agent on another computer, which the owner configures by following instructions. */
export interface RemoteAgent {
  /** In lower case. The argument of `connect`. */
  name: string
  title: string
  /** `address` is `undefined` while the service is not running. */
  buildSetupSteps(kernel: Kernel, address: McpAddress | undefined): SetupStep[]
  /** Printed by `connect --remove`. */
  removalInstructions: string
}

/** The fields are static, because commands and checks read them without running `setup`. */
export interface AgentPlugin extends Plugin {
  localAgent?: LocalAgent
  remoteAgent?: RemoteAgent
  acpAgent?: AcpAgent
}

export const defineAgentPlugin = (plugin: AgentPlugin): AgentPlugin => plugin
