import { hook, service } from '../../kernel/index.ts'
import type { AgentChoice } from './chat-agents.ts'
import type { Invitation, PairingLink } from './pairing-links.ts'

/**
 * Its provider also adds `pairingActions`, the chat details below, and the agent tools `continue_task` and
 * `automation_verify_pairing`. Each write joins the caller's transaction, if there is one.
 */
export interface Pairing {
  /** Issues a token with which one conversation can take over the chat. Revokes the previous token. */
  createInvitation(chatId: string): Invitation
  getPairing(chatId: string): PairingLink | undefined
  listPairedChatIds(): string[]
  /**
   * Returns a prompt without chat content that requests pairing verification or, for a new bound conversation, a
   * history fetch.
   */
  createChallengePrompt(chatId: string): string
  /**
   * Returns the prompt that tells a bound conversation to fetch the chat's history, until it has done so.
   * `isNewConversation` makes the fetch pending again.
   */
  getHandoffPrompt(chatId: string, isNewConversation: boolean): string | undefined
  /** Records that a driver has started the conversation of the pairing `linkId`. */
  recordConversationStart(chatId: string, linkId: string, address: string | undefined): void
  /** Changes the permission level of a paired chat. Throws if its agent does not offer `access`. */
  setAccess(chatId: string, access: string): void
  /** Changes the model of a paired chat. `undefined` selects the agent's default. Throws if `model` is no valid name. */
  setModel(chatId: string, model: string | undefined): void
  /** Pairs the chat's current conversation as `verified`, for a driver that has its own proof. Throws if it has none. */
  pairCurrentConversation(chatId: string, link: AgentChoice & { address?: string }): PairingLink
  /** Unpairs the chat, like `pairing.remove`. */
  removePairing(chatId: string): void
  /** Requests a new conversation of `choice`, by default of the same agent, which will take over the chat. */
  renewPairing(chatId: string, choice?: AgentChoice): void
}

export const Pairing = service<Pairing>('pairing@2')

/** A chat's pairing was created, updated or removed. Runs inside that transaction. */
export const PairingChanged = hook<{ chatId: string }>('pairing.changed@1')

declare module './chat.ts' {
  interface KnownDetails {
    pairing: PairingLink | null
    /** The id of the only invitation that is currently valid. */
    invitationId: string | null
  }
}
