import type { PairingLink } from '../../../plugins/contracts/index.ts'

const STATE_DESCRIPTIONS: Record<PairingLink['state'], string> = {
  new: 'A new conversation is to be started, and is not yet verified.',
  unverified: 'Not yet verified. It is not woken until it has proved itself.',
  verified: 'Paired. Its agent is woken when it stops with work left.',
  lapsed: 'The chat has moved to another conversation, which needs pairing again.',
}

export function describePairingState(pairing: PairingLink | null | undefined): string {
  if (pairing === undefined) return 'The pairing state is not available.'
  return pairing ? (pairing.problem ?? STATE_DESCRIPTIONS[pairing.state]) : 'Not paired, so nothing wakes its agent.'
}
