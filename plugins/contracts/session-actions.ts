import { Type } from '../../kernel/index.ts'
import type { AgentOffer } from './agent-offers.ts'
import type { SlashCommand } from './agent-session.ts'
import { action } from './owner-actions.ts'

/** The live session that manages a chat. */
export interface SessionDetails {
  agent: string
  title: string
  /** A steer joins the running turn. Otherwise it is sent when the turn ends. */
  canSteer: boolean
  /** The id of one of `accessLevels`. */
  access: string
  accessLevels: NonNullable<AgentOffer['access']>
  commands: SlashCommand[]
  model?: string
}

export const sessionActions = {
  'session.refreshAgent': action(
    "Starts an agent's program to read its models, permission modes and commands, which `agent.list` then returns.",
    { agent: Type.String() },
    Type.Object({}),
  ),
  'session.setAccess': action(
    "Changes the permission mode of a chat's live session. A terminal keeps its own.",
    { chatId: Type.String(), access: Type.String() },
    Type.Object({ appliesFrom: Type.Enum(['now', 'next_turn', 'after_terminal']) }),
  ),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof sessionActions> {}
}

declare module './chat.ts' {
  interface KnownDetails {
    session?: SessionDetails
  }
}

declare module './chat-summary.ts' {
  interface KnownSummaryFields {
    /** The agent's process has work that outlasts its turn. */
    hasBackgroundWork?: true
  }
}
