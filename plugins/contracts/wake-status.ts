import { Type, type Static } from '../../kernel/index.ts'

export const WakePhase = Type.Enum([
  'unpaired',
  'off',
  'stopped',
  'active',
  'resting',
  'unavailable',
  'queued',
  'preparing',
  'sending',
  'sent',
  'grace',
  'cooldown',
  'deferred',
  'retrying',
  'attention',
])
export type WakePhase = Static<typeof WakePhase>

/** A chat's current wake phase and the reason for it. */
export const WakeStatus = Type.Object({
  phase: WakePhase,
  /** Has no trailing period, because the UI appends the time remaining to `until`: "Trying again". */
  text: Type.String(),
  /** The stored error message of the last failure. */
  error: Type.Optional(Type.String()),
  /** The time at which the phase expires. */
  until: Type.Optional(Type.Integer()),
  /** The config key that is missing. */
  setting: Type.Optional(Type.String()),
  /**
   * Which of `wake.retry`, `wake.pause`, `wake.dismiss` and `wake.endDeferral` are available. `continue` is a retry
   * that resends nothing.
   */
  controls: Type.Array(Type.Enum(['retry', 'continue', 'pause', 'dismiss', 'endDeferral'])),
  /** The name of the `WakeDeferrer`, in the phase `deferred`. `error` is then set if the deferral needs the owner. */
  deferredBy: Type.Optional(Type.String()),
  /** The owner has paused retries, so nothing may start an agent until the owner acts. */
  isPaused: Type.Optional(Type.Literal(true)),
  /** A message may have been delivered but is unacknowledged. `wake.retry` with `resend` sends it again. */
  canResend: Type.Optional(Type.Boolean()),
})
export type WakeStatus = Static<typeof WakeStatus>

/** `asleep` means that the agent has exited and can be restarted immediately. */
export type WakeIndicator = 'ready' | 'asleep' | 'waking' | 'deferred' | 'retrying' | 'attention'
