import { collection } from '../../kernel/index.ts'
import type { ChatStatus, KnownSummaryFields } from './chat-summary.ts'

export interface SummaryContribution {
  /** Added to the summary. They do not replace its standard fields. */
  fields?: Partial<KnownSummaryFields>
  /** Replaces the status, unless the chat is stopped or needs the owner. `needs_owner` also sets `needsOwner`. */
  status?: ChatStatus
  /** Set if this plugin manages the chat's agent, so that the status is not `no_agent`. `exited` precludes `working`. */
  agentState?: 'available' | 'exited'
}

export interface SummaryContributor {
  name: string
  /** Called for each chat in a list, so it should not query the database. Call `chat.refresh` when the result changes. */
  getContribution(chatId: string): SummaryContribution | undefined
  /** Returns the ids of the chats for which `getContribution` returns the status `needs_owner`. */
  listChatsNeedingOwner?(): string[]
}

export const SummaryContributors = collection<SummaryContributor>('chat.summary-contributors@1', 'name')
