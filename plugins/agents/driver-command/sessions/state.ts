// The in-memory state of live sessions.
import type { AgentSession, Approvals, Chat, Clock, Conversations, Db, Delivery } from '../../../contracts/index.ts'
import type { Pairing, Presence, Queue, SlashCommand, Timeline, Usage, UsageLimits } from '../../../contracts/index.ts'
import type { BackgroundProcesses } from '../background-processes.ts'
import type { DriverContext } from '../config.ts'
import type { ProcessSecrets } from '../output.ts'
import type { AgentProcess } from '../spawn.ts'
import type { SessionStore } from '../store.ts'
import type { WorkspaceService } from '../workspaces.ts'
import type { AgentCatalog, SessionAgent } from './catalog.ts'

/** Why a turn is being ended: the owner's Stop, the service's shutdown, or a message in mode `interrupt`. */
export type InterruptionCause = 'stop' | 'shutdown' | 'message'

export interface Turn {
  /** After `turn_end` the turn is `finishing` until its outcome is committed. */
  phase: 'running' | 'finishing'
  /** Absent if the agent started the turn by itself. */
  promptId?: string
  /** The agent has no earlier turn in this conversation, and may not have stored it yet. */
  isFirst?: boolean
  /** The slash command that the turn runs. */
  commandName?: string
  /** Settles when the prompt or steer in flight has been written. Never rejects. */
  pendingWrite?: Promise<void>
  /** The agent has refused a steer, so further messages wait for the next turn. */
  isClosedToSteers?: boolean
  interruption?: InterruptionCause
  /** Whether each action of the turn was refused, by item id. */
  actions: Map<string, boolean>
  hasOwnerDenial?: boolean
  /** The text of the latest message that the agent posted with a tool. */
  lastPostedText?: string
  /** The `itemId` of the latest `reply` event. */
  postedReplyItemId?: string
  releasePresence?: () => void
  /** Resolved by `turn_end` or the process's exit. */
  ended: PromiseWithResolvers<void>
  /** Resolves once the write of the turn's outcome is queued. */
  finished?: Promise<void>
  /** Set while the finishing turn waits for whether the agent consumes its unread steers. */
  stopWaitingForSteers?: () => void
}

/** One conversation in a running process. */
export interface LiveSession {
  chatId: string
  agent: SessionAgent
  session: AgentSession
  process: AgentProcess
  processStartTime?: string
  secrets: ProcessSecrets & { token: string }
  generation: number
  /** The `Session.scope` in which the process started. */
  scope: string
  /** The process serves a later wake only if that has the same `launchKey`, `model` and `access`. */
  launchKey: string
  model: string | undefined
  access: string | undefined
  isResumed: boolean
  /** The chat was deleted or has moved to another conversation, so nothing more of this session is recorded. */
  isRetired?: boolean
  turn?: Turn
  /** The `seq` of the messages in each prompt that has no receipt yet, by prompt id. */
  unconfirmedPrompts: Map<string, number[]>
  /** By request id. */
  openApprovals: Map<string, AbortController>
  /** Resolved by the first `capabilities` event that lists commands. */
  commandsReported: PromiseWithResolvers<void>
  hasBackgroundWork: boolean
  lastEventAt: number
  /** Cancels the idle timeout or, during a turn, the silence timeout. */
  cancelTimer?: () => void
  /** Set once the process is being closed, or has exited. It takes no further prompt. */
  closing?: Promise<void>
  /** Resolves once the process has exited and its events are handled. */
  closed: Promise<void>
}

export interface SessionDependencies {
  ctx: DriverContext
  db: Db
  clock: Clock
  chat: Chat
  queue: Queue
  conversations: Conversations
  delivery: Delivery
  presence: Presence
  pairing: Pairing | undefined
  timeline: Timeline | undefined
  approvals: Approvals | undefined
  usage: Usage | undefined
  usageLimits: UsageLimits | undefined
  store: SessionStore
  workspaces: WorkspaceService
  backgroundProcesses: BackgroundProcesses
  catalog: AgentCatalog
  /** By chat id. An entry stays until its process has exited and its last turn is committed. */
  sessions: Map<string, LiveSession>
  /** The latest commands that each chat's agent reported. They depend on the working directory. */
  commandsByChatId: Map<string, SlashCommand[]>
  /** The bound tokens of the processes that are starting or running. */
  tokens: Set<string>
  /** Those of `tokens` with which no MCP request has arrived. */
  unusedTokens: Set<string>
}

/** The named members of `SessionDependencies`. */
export type Needs<Name extends keyof SessionDependencies> = Pick<SessionDependencies, Name>
