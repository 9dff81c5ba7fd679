import { collection, event, hook, findInvalidField } from '../../kernel/index.ts'
import type { AgentOffer, DriverStatus } from './agent-offers.ts'
import type { Wake, WakeOutcome } from './driver-wakes.ts'

/**
 * Starts or wakes one agent type, one wake at a time. A throw counts as `unsent` before `commit`, and as `uncertain`
 * after it.
 */
export interface Driver {
  name: string
  /** Wakes of different chats may overlap. `status` is still checked before each. */
  isConcurrent?: boolean
  agents(): AgentOffer[]
  /** Defaults to `ready`. Emit `DriverChanged` when the return value changes. */
  status?(agent: string): DriverStatus
  /** Returns the canonical form of the address in `text`. Throws a BackchannelError if it is invalid. */
  parseAddress?(text: string, agent: string): string
  /** Creates a conversation and sends it the prompt. */
  start?(wake: Wake): Promise<WakeOutcome>
  wake(wake: Wake): Promise<WakeOutcome>
  /** Returns the outcome of a wake that was `sending` when the service exited. `undefined` counts as `uncertain`. */
  recover?(wake: Pick<Wake, 'id' | 'chatId' | 'agent' | 'address'>): Promise<WakeOutcome | undefined>
  /**
   * Checks whether a pending approval blocks an agent that became inactive during a request, and grants it. Sends no
   * prompt and interrupts nothing. An `unsent` outcome is retried like a wake, and `needs_owner` notifies the owner.
   * Returns `undefined` if there is nothing to report.
   */
  unblock?(poll: Pick<Wake, 'chatId' | 'agent' | 'address' | 'signal'>): Promise<WakeOutcome | undefined>
  /**
   * Returns the agent's process state, if known. An `ended` agent is woken without the inactivity timeout; a `running`
   * one is never woken.
   */
  lifeOf?(chatId: string): 'running' | 'ended' | undefined
}

export const Drivers = collection<Driver>('drivers@1', 'name', (driver) =>
  findInvalidField(driver, { name: 'string', agents: 'function', wake: 'function' }),
)

/** A driver's `status` or `agents` may have changed. Call it outside any transaction. */
export const DriverChanged = event<void>('drivers.changed@1')

/** The chat's agent can take a prompt now. A wake that is due starts at once, before the chat's change is published. */
export const AgentReady = event<{ chatId: string }>('drivers.agent-ready@1')

/** As `AgentReady`, but the wake joins the caller's transaction. The chat's driver must send only from `afterCommit`. */
export const AgentReadyInTransaction = hook<{ chatId: string }>('drivers.agent-ready-in-transaction@1')

/**
 * Why an agent exited. `stopped` means by the owner. An agent that was `interrupted` by anything else is prompted to
 * resume.
 */
export type ExitReason =
  | { kind: 'clean' | 'stopped' | 'interrupted' }
  /**
   * `isPromptUnread` means that the model definitely did not receive the latest prompt, so the next prompt repeats its
   * messages. With a `reason`, the turn does not count against a goal's budget: it is resumed after its deferral, or
   * only by the owner.
   */
  | { kind: 'failed'; message: string; isPromptUnread?: boolean; reason?: 'deferred' | 'needs_owner' }

/** A driver detected that its agent exited. Call it inside a transaction. */
export const AgentEnded = hook<{ chatId: string; ending: ExitReason }>('drivers.agent-ended@1')
