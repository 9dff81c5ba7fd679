import { SvelteMap } from 'svelte/reactivity'
import type { ChatSummary } from '../../../plugins/contracts/index.ts'
import { getStatusLabel } from '../../../plugins/lib/chat-status.ts'
import { formatTimeAgo } from '../components/time.svelte.ts'

const WAKE_STATUSES = ['waking', 'deferred', 'retrying']

/** The label of `chat.status`, followed by `lastSeenAt` if the agent is inactive. */
export function describeChatStatus(chat: ChatSummary): string {
  const { status, activity, presence, wake, lastSeenAt } = chat
  const label = status === 'needs_owner' && activity === 'waiting' ? 'Waiting for your answer' : getStatusLabel(chat)
  const isInactive = presence !== 'online' && wake !== 'asleep' && !WAKE_STATUSES.includes(status)
  return isInactive && lastSeenAt !== undefined ? `${label} · last seen ${formatTimeAgo(lastSeenAt)}` : label
}

/** What each chat's agent is doing, such as "Running npm test", by chat id. A feature fills it. */
export const activityLabels = new SvelteMap<string, string>()

/** Returns the agent's name and its activity label, if the chat is working and has one. */
export function describeAgentActivity({ id, status, agent }: ChatSummary): string | undefined {
  const label = status === 'working' ? activityLabels.get(id) : undefined
  return label && agent ? `${agent} · ${label}` : label
}
