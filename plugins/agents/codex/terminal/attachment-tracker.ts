// Tracks whether a thread that has a turn still has a terminal. An idle thread without one is unloaded instead.
import type { TerminalEvent } from '../../../contracts/index.ts'
import type { RpcClient } from '../rpc-client.ts'
import { waitForTerminalExit } from './exit-watcher.ts'
import { waitForJoinedTerminals } from './joined-terminals.ts'

/** A thread that stays loaded this long after its turn has another terminal. */
const UNLOAD_TIMEOUT_MS = 3000
/** Outside a turn's own events, the daemon sends one of these to every client when any client resumes the thread. */
const RESUME_NOTIFICATIONS = ['thread/goal/cleared', 'thread/goal/updated']

export interface AttachmentTracker {
  /** Call after subscribing, so that this client's own `thread/resume` is not counted as a terminal's. */
  startTurn(): void
  endTurn(): void
  /** For a notification of the thread that has no `turnId`. */
  handleNotification(method: string): void
  close(): void
}

export function createAttachmentTracker(
  client: RpcClient,
  threadId: string,
  emit: (event: TerminalEvent) => void,
): AttachmentTracker {
  const controller = new AbortController()
  let joinedWatch: AbortController | undefined
  let isWatching = false
  /** The exit of the terminal that loaded the thread. */
  let hasFirstExited = false
  let hasTurn = false
  let isDetached = false
  let unloadTimer: NodeJS.Timeout | undefined

  function setDetached(value: boolean): void {
    if (isDetached === value) return
    isDetached = value
    emit({ type: 'attachment', isDetached })
  }

  function watchJoinedTerminals(hasJoined: boolean): void {
    joinedWatch?.abort()
    if (!hasTurn || !hasFirstExited) return
    joinedWatch = new AbortController()
    waitForJoinedTerminals(threadId, hasJoined, joinedWatch.signal).then(
      (haveExited) => haveExited && setDetached(true),
      () => {},
    )
  }

  return {
    startTurn() {
      hasTurn = true
      clearTimeout(unloadTimer)
      // The thread has stayed loaded without its first terminal, so another has joined.
      if (isWatching) return watchJoinedTerminals(true)
      isWatching = true
      waitForTerminalExit(client, threadId, controller.signal).then(
        (hasExited) => {
          hasFirstExited = hasExited
          watchJoinedTerminals(false)
        },
        () => (isWatching = false),
      )
    },
    endTurn() {
      hasTurn = false
      joinedWatch?.abort()
      clearTimeout(unloadTimer)
      if (isDetached) unloadTimer = setTimeout(setDetached, UNLOAD_TIMEOUT_MS, false).unref()
    },
    handleNotification(method) {
      if (!RESUME_NOTIFICATIONS.includes(method)) return
      setDetached(false)
      watchJoinedTerminals(true)
    },
    close() {
      controller.abort()
      joinedWatch?.abort()
      clearTimeout(unloadTimer)
    },
  }
}
