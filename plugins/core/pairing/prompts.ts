export const buildInvitationPrompt = (token: string): string =>
  `Call the Backchannel tool continue_task with continuationToken ${token} and follow what it returns.`

export const buildHandoffPrompt = (token: string): string =>
  `You are taking over work from an earlier conversation. ${buildInvitationPrompt(token)}`

/** Sent to an unverified address, so it contains no information about the chat. */
export const buildVerificationPrompt = (reference: string): string =>
  `Call the Backchannel tool automation_verify_pairing with reference ${reference} and follow what it returns.`

export const PAIRED_INSTRUCTION =
  'This conversation is paired. End your turn: Backchannel will prompt you when there is work.'

export type VerificationErrorCode = 'invalid_reference' | 'reference_expired' | 'foreign_conversation'

export const VERIFICATION_ERRORS: Record<VerificationErrorCode, { agentMessage: string; ownerMessage?: string }> = {
  invalid_reference: { agentMessage: 'That reference is used, replaced or not from this Backchannel. End your turn.' },
  reference_expired: {
    agentMessage: 'That reference has expired. End your turn; the owner can ask for a new one.',
    ownerMessage: 'The conversation answered after its reference had expired.',
  },
  foreign_conversation: {
    agentMessage:
      'That reference is for another conversation. If you were given a "handle", call again with it; otherwise end your turn.',
    ownerMessage: "The address is not that of this chat's conversation. Check it, and pair again.",
  },
}
