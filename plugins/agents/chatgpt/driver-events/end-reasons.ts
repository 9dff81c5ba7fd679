interface EndPolicy {
  /** Posted in the chat, because the owner did not ask for the end. */
  warning?: string
  /** Sent to the receiver in a `terminated` body, so that it stops refreshing. */
  termination?: string
  /** Refuses the subscriber's next refresh, in case the `terminated` body is lost. */
  blocksRenewal?: true
}

const POLICIES = {
  owner: { termination: 'The owner ended the subscription.', blocksRenewal: true },
  replaced: { termination: 'A newer subscription of this chat replaced it.' },
  handedOff: { termination: 'The chat was handed off to another conversation.' },
  deleted: { termination: 'The chat was deleted.' },
  tokenRotated: { warning: 'The agent token was rotated.', termination: 'The agent token was rotated.' },
  unsubscribed: { warning: 'ChatGPT unsubscribed.' },
  expired: { warning: 'ChatGPT did not renew its subscription in time.' },
  // No termination: the installation from which the data was copied may still use the subscription.
  restored: { warning: 'The data was restored from a backup or a copy.' },
} satisfies Record<string, EndPolicy>

export type EndReason = keyof typeof POLICIES

export const getEndPolicy = (reason: EndReason): EndPolicy => POLICIES[reason]

export const SUBSCRIBE_AGAIN = "To subscribe again, choose “Wake by events” in the chat's menu."

export const formatEndWarning = (warning: string): string =>
  `${warning} Events no longer wake this chat. ${SUBSCRIBE_AGAIN}`
