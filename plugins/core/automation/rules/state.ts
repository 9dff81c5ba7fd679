// The persisted scheduler state of a chat, and the inputs of the rules. `SchedulerState` and the types in it are stored
// as JSON: renaming one of their keys or string values requires a migration.
import type {
  Backlog,
  ChatSummary,
  DriverStatus,
  ExitReason,
  FailureReason,
  Goal,
  PairingLink,
  Retries,
} from '../../../contracts/index.ts'
import type { WakeDeferral, WakePurpose, WakeRecord } from '../../../contracts/index.ts'

/** Identifies a wake until it is resolved. */
export interface WakeContext {
  wakeId: string
  at: number
  purpose: WakePurpose
  /** The owner's input at the time of the wake. Any higher value is new input. */
  asked: { ownerSeq: number; queued: number; goalRevision: number }
  /** Whether the agent has been active since the wake. */
  isAnswered: boolean
}

export type FailedStep = WakeContext & {
  kind: 'failed'
  reason: FailureReason
  message: string
  retryAfterMs?: number
  isPaused: boolean
  /** The wait for the owner does not count against the goal's time budget. */
  suspendsTimeBudget?: boolean
}

export type SchedulerStep =
  | { kind: 'clear' }
  /** The owner pressed Retry or Continue. */
  | { kind: 'requested' }
  /** `doubt` is the driver's error message if delivery of the prompt is uncertain. */
  | (WakeContext & { kind: 'sent'; doubt?: string })
  | (WakeContext & { kind: 'grace' })
  | FailedStep
  | (WakeContext & { kind: 'dismissed' })

/** The wake that a driver is executing. */
export interface StoredAttempt {
  number: number
  linkId: string
  isPatient?: boolean
  /** The revision of the goal in the prompt. */
  goalRevision?: number
  /** Set if the agent exited before the driver reported an outcome. */
  ending?: ExitReason
}

export interface SchedulerState {
  /** When the pairing link changes, every field except `attempt` is reset. */
  linkId: string
  step: SchedulerStep
  attempt?: StoredAttempt
  /** Consecutive failures, oldest first. */
  failures: FailureReason[]
  /** A delay requested by the driver; it consumes no retry. With `isPatient`, an urgent wake cancels it. */
  cooldown?: { until: number; message: string; isPatient?: boolean }
  /** The latest prompt that may have been delivered, until the agent responds. */
  awaited?: { number: number; hasGoal: boolean }
  /** The goal revision whose turn is counted but has not started. Resending it does not count as another turn. */
  openRevision?: number
  /** Consecutive approvals that were followed by no agent activity. */
  idleApprovals: number
  /** Why the last turn ended early; cleared by agent activity. A `cutShort` (interrupted) turn is resumed. */
  lastTurn?: 'cutShort' | 'stopped'
  /** Messages to resend in the next prompt, because the model never received them or the owner requested it. */
  resendSeqs?: number[]
}

export interface WakeInputs {
  now: number
  isEnabled: boolean
  link: PairingLink
  title: string
  driver: DriverStatus
  processState: 'running' | 'ended' | undefined
  chat: Pick<
    ChatSummary,
    'status' | 'activity' | 'stopped' | 'silent' | 'presence' | 'listening' | 'lastSeenAt' | 'queued'
  >
  backlog: Backlog
  goal: Pick<Goal, 'status' | 'revision' | 'suspendedUntil'>
  retries: Retries
  /** The deadline for an agent to reconnect after a service restart or system sleep. */
  reconnectDeadline: number
}

export type NamedDeferral = WakeDeferral & { name: string }

export type DueWake = Pick<WakeRecord, 'purpose' | 'trigger'>

export const CLEAR_STEP: SchedulerStep = { kind: 'clear' }

export const createInitialState = (linkId: string): SchedulerState => ({
  linkId,
  step: CLEAR_STEP,
  failures: [],
  idleApprovals: 0,
})

export const hasGoal = (purpose: WakePurpose | undefined): boolean => purpose === 'goal' || purpose === 'both'
export const hasMessages = (purpose: WakePurpose | undefined): boolean => purpose === 'messages' || purpose === 'both'
