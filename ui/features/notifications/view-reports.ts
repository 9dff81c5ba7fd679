// Reports to the service that a chat is visible. Visibility does not prove that the owner is present, so it only defers
// an alert. Later input discards the alert; if the page becomes hidden or idle first, the alert is sent.
import type { ActionInput, ChatSummary } from '../../../plugins/contracts/index.ts'
import type { ActionError } from '../../core/service/client.ts'
import { sendKeepaliveAction } from '../../core/service/keepalive.ts'
import { act, connection } from '../../core/service/transport.svelte.ts'

/** Without input for this long, the owner counts as away. */
const IDLE_TIMEOUT_MS = 120_000
/** No screen locks itself this soon after input, so a page that is hidden within this time was hidden by the owner. */
const MIN_SCREEN_LOCK_MS = 10_000
/** Minimum interval between input reports while the chat summary is unchanged. */
const INPUT_REPORT_INTERVAL_MS = 10_000
const RETRY_DELAY_MS = 5000
const INPUT_EVENTS = ['pointerdown', 'keydown', 'wheel'] as const

type ViewReport = ActionInput<'notifications.reportView'>

/** Returns the function that ends the view. */
export function startViewReports(chatId: string, getSummary: () => ChatSummary | undefined): () => void {
  const pageId = crypto.getRandomValues(new Uint32Array(2)).join('-')
  const abortController = new AbortController()
  const { signal } = abortController
  let lastInputAt = Date.now()
  let lastInputReport: { at: number; summary: ChatSummary | undefined } | undefined
  let pointerPosition: string | undefined
  let renewalTimer: ReturnType<typeof setTimeout> | undefined

  function buildReport(isVisible: boolean, isOwnerPresent: boolean): ViewReport {
    return { chatId, pageId, isVisible, seenSeq: isOwnerPresent ? getSummary()?.lastSeq : undefined }
  }

  async function reportView(isOwnerPresent: boolean): Promise<void> {
    clearTimeout(renewalTimer)
    if (signal.aborted || document.hidden) return
    if (Date.now() - lastInputAt >= IDLE_TIMEOUT_MS) return endView(false)
    let delayMs: number | undefined = RETRY_DELAY_MS
    try {
      if (!connection.isLost)
        delayMs = (await act('notifications.reportView', buildReport(true, isOwnerPresent))).renewAfterMs
    } catch (error) {
      // A replacement notifications plugin may not implement the action.
      if (!(error as ActionError).isTemporary) abortController.abort()
    }
    clearTimeout(renewalTimer)
    if (delayMs) renewalTimer = setTimeout(reportView, delayMs, false)
  }

  function endView(isOwnerPresent: boolean): void {
    clearTimeout(renewalTimer)
    lastInputReport = undefined
    if (!signal.aborted) sendKeepaliveAction('notifications.reportView', buildReport(false, isOwnerPresent))
  }

  function handleInput(): void {
    const summary = getSummary()
    lastInputAt = Date.now()
    const isRecentlyReported = lastInputAt - (lastInputReport?.at ?? 0) < INPUT_REPORT_INTERVAL_MS
    if (isRecentlyReported && lastInputReport?.summary === summary) return
    lastInputReport = { at: lastInputAt, summary }
    void reportView(true)
  }

  /** A browser may send `pointermove` when the content moves under a resting pointer. */
  function handlePointerMove({ screenX, screenY }: PointerEvent): void {
    const position = `${screenX} ${screenY}`
    if (position !== pointerPosition) handleInput()
    pointerPosition = position
  }

  function handleVisibilityChange(): void {
    if (document.hidden) endView(Date.now() - lastInputAt < MIN_SCREEN_LOCK_MS)
    else handleInput()
  }

  for (const type of INPUT_EVENTS) addEventListener(type, handleInput, { capture: true, passive: true, signal })
  addEventListener('pointermove', handlePointerMove, { capture: true, passive: true, signal })
  document.addEventListener('visibilitychange', handleVisibilityChange, { signal })
  // Deferred, so that the caller's effect does not depend on the summary.
  queueMicrotask(handleInput)

  return () => {
    // In-app navigation implies that the owner is present.
    endView(!document.hidden)
    abortController.abort()
  }
}
