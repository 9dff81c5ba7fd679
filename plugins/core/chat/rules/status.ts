// Derives the status that every client displays for a chat.
import type { ChatStatus, ChatSummary, SummaryContribution } from '../../../contracts/index.ts'

type SummaryFields = 'activity' | 'presence' | 'listening' | 'stopped' | 'holds' | 'questionSeq' | 'lastSeenAt'

export interface StatusInputs extends Pick<ChatSummary, SummaryFields> {
  /** A call is in flight, or the agent has called since it last ended its turn. */
  isAgentInTurn: boolean
  contributions: SummaryContribution[]
}

export function getChatStatus(chat: StatusInputs): ChatStatus {
  if (chat.stopped) return 'stopped'
  const awaitsAnswer = chat.activity === 'waiting' || chat.questionSeq !== undefined
  const contributedStatuses = chat.contributions.map(({ status }) => status).filter((status) => status !== undefined)
  const agentState = chat.contributions.find((contribution) => contribution.agentState)?.agentState
  const isBlocked = contributedStatuses.includes('needs_owner') || chat.holds.some((hold) => hold.needsOwner)
  if (awaitsAnswer || isBlocked) return 'needs_owner'
  if (contributedStatuses[0]) return contributedStatuses[0]
  if (chat.lastSeenAt === undefined && !agentState) return 'no_agent'
  if (chat.activity === 'idle') return chat.listening ? 'listening' : 'idle'
  if (!chat.isAgentInTurn || agentState === 'exited') return 'not_listening'
  return chat.presence === 'online' ? 'working' : 'silent'
}
