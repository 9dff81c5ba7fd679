import type { ChatStatus, ChatSummary } from '../contracts/index.ts'

const LABELS: Record<Exclude<ChatStatus, 'silent' | 'idle'>, string> = {
  stopped: 'Stopped',
  needs_owner: 'Needs you',
  waking: 'Waking',
  retrying: 'Retrying',
  deferred: 'Waiting to resume',
  no_agent: 'No agent has joined yet',
  not_listening: 'Nobody is listening',
  working: 'Working',
  listening: 'Listening',
}

/** The words for `status`, the same in the app and on the command line. */
export function getStatusLabel({ status, presence, wake, lastSeenAt, hasBackgroundWork }: ChatSummary): string {
  if (status !== 'silent' && status !== 'idle') return LABELS[status]
  if (hasBackgroundWork) return 'Running in the background'
  if (wake === 'asleep' || lastSeenAt === undefined) return 'Asleep'
  if (presence === 'online') return 'Done for now'
  return presence === 'away' ? 'Away' : 'Offline'
}
