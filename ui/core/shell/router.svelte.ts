import { dialogStack } from '../components/dialog-stack.svelte.ts'

/**
 * The state of the history entry that lets Back close a dialog. Closing a dialog otherwise leaves the entry in place,
 * because `history.back()` is asynchronous and would race with a navigation. The next navigation replaces or skips it.
 */
interface DialogEntry {
  /** The URL of the previous entry. */
  dialogOpenedAt: string
}

const getDialogEntry = (): DialogEntry | undefined => (history.state?.dialogOpenedAt ? history.state : undefined)

class Router {
  /** The current entry's state, kept because `popstate` does not report the entry that was left. */
  #dialogEntry = getDialogEntry()
  /** Replaced on every navigation, so that navigating to the same `seq` again reruns the effects. */
  #url = $state.raw(new URL(location.href))
  readonly path = $derived(this.#url.pathname)
  readonly chatId = $derived(/^\/chats\/([^/]+)/.exec(this.path)?.[1])

  /** The message to show, if not the latest. */
  get seq(): number | undefined {
    return Number(this.#url.searchParams.get('seq')) || undefined
  }

  go(path: string, { replace = false } = {}): void {
    const isCurrentUrl = path === location.pathname + location.search
    if (replace || isCurrentUrl) {
      history.replaceState(history.state, '', path)
    } else {
      history[getDialogEntry() ? 'replaceState' : 'pushState'](null, '', path)
      dialogStack.closeAll()
    }
    this.#readLocation()
  }

  pushDialogEntry(): void {
    if (!getDialogEntry()) history.pushState({ dialogOpenedAt: location.href } satisfies DialogEntry, '')
    this.#dialogEntry = getDialogEntry()
  }

  handlePopState = (): void => {
    const hasLeftDialogEntry = this.#dialogEntry?.dialogOpenedAt === location.href
    if (!hasLeftDialogEntry) dialogStack.closeAll()
    else if (dialogStack.top) dialogStack.closeTop()
    else history.back()
    this.#readLocation()
  }

  #readLocation(): void {
    this.#dialogEntry = getDialogEntry()
    this.#url = new URL(location.href)
  }

  /** Handles an unmodified click on a same-origin link as a client-side navigation. */
  handleLinkClick = (event: MouseEvent): void => {
    const link = (event.target as Element).closest('a')
    const isUnmodifiedClick = !(event.metaKey || event.ctrlKey || event.shiftKey || event.defaultPrevented)
    if (!link || link.target || link.hasAttribute('download') || link.origin !== location.origin || !isUnmodifiedClick)
      return
    event.preventDefault()
    this.go(link.pathname)
  }
}

export const router = new Router()
export const getChatPath = (chatId: string, seq?: number): string => `/chats/${chatId}${seq ? `?seq=${seq}` : ''}`

addEventListener('popstate', router.handlePopState)
