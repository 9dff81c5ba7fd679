import type { UnsentReason, WakeRecord, WakeState } from '../contracts/index.ts'

const STATE_LABELS: Record<WakeState, string> = {
  preparing: 'Preparing',
  sending: 'Sending',
  accepted: 'Sent',
  approved: 'Approved its request',
  unsent: 'Not sent',
  uncertain: 'May have been sent',
}

const REASON_LABELS: Record<string, string> = {
  sign_in: 'signed out',
  conversation_access: 'conversation not accessible',
  editor: 'editor failed',
  rate_limited: 'rate limit',
  failed: 'failed',
  cooldown: 'cooling down',
  needs_owner: 'needed you',
  cancelled: 'cancelled',
  conversation_full: 'conversation full',
} satisfies Record<UnsentReason, string>

export const formatWakeOutcome = ({ state, reason }: Pick<WakeRecord, 'state' | 'reason'>): string =>
  STATE_LABELS[state] + (reason ? `: ${REASON_LABELS[reason] ?? reason}` : '')
