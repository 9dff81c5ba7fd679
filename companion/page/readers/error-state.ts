import type { DomElement, DomNode } from '../dom.ts'
import type { DomHelpers } from '../dom-helpers.ts'
import type { PhraseName } from '../selectors.ts'

/** Detects error states, ignoring hidden elements, message content and earlier turns. */
export function readErrorState(dom: DomHelpers) {
  const {
    window,
    root,
    selectors,
    turns,
    lastTurn,
    editors,
    queryNamed,
    queryVisible,
    filterCurrent,
    isInside,
    containsPhrase,
    startsWithPhrase,
    equalsPhrase,
  } = dom

  const excludedSelectors = [
    selectors.prose,
    selectors.answer,
    selectors.sidebar,
    selectors.card,
    'script, style, noscript',
  ]
  function getSiteTexts(node: DomNode): string[] {
    if (node.nodeType === 3)
      return node.textContent.trim() && dom.isVisible(node.parentElement!) ? [node.textContent] : []
    const element = node as DomElement
    if (node.nodeType !== 1 || element.matches(`${excludedSelectors.join()}, [aria-hidden=true]`)) return []
    return element !== lastTurn && turns.includes(element) ? [] : [...element.childNodes].flatMap(getSiteTexts)
  }

  const texts = window.document.body ? getSiteTexts(window.document.body) : []
  const dialogs = filterCurrent(queryNamed('dialog'))
  const alerts = filterCurrent(queryNamed('alert')).filter((alert) => !isInside(alert, 'card'))
  const notices = [...dialogs, ...alerts].map((notice) => notice.innerText)
  const hasNotice = (name: PhraseName) => notices.some((text) => containsPhrase(text, name))
  const hasVisiblePhrase = (name: PhraseName) => hasNotice(name) || texts.some((text) => startsWithPhrase(text, name))

  const hasAppShell = editors.length + turns.length + queryNamed('mainArea').length > 0
  const hasOnlyRetryButton = (area: DomElement) =>
    queryVisible('button', area).filter((button) => !button.closest('header, nav, form')).length === 1 &&
    getSiteTexts(area).length > 1
  const emptyAreas =
    turns.length > 0 ? [] : [...queryNamed('thread'), ...(editors.length > 0 ? [] : queryNamed('mainArea'))]
  const controls = filterCurrent(queryVisible('a, button')).filter(
    (candidate) => !isInside(candidate, 'turn') && !candidate.matches('[href*="/c/"]'),
  )

  // `conversationFull` has only English phrases, so other languages are matched by the alert's structure.
  const isEnglish = (root.getAttribute('lang') || 'en').startsWith('en')
  const otherAlerts: PhraseName[] = ['responseError', 'harmlessAlert', 'oversized', 'sessionExpired', 'rateLimit']
  const isLengthLimitAlert = (alert: DomElement) =>
    queryVisible('button', alert).length === 1 &&
    !alert.querySelector(selectors.responseError) &&
    !otherAlerts.some((name) => containsPhrase(alert.innerText, name))

  return {
    isChallenge:
      !hasAppShell &&
      (containsPhrase(window.document.title, 'challengeTitle') ||
        !!root.querySelector(selectors.challenge) ||
        texts.some((text) => containsPhrase(text, 'challenge'))),
    isAccountBlocked: hasVisiblePhrase('accountBlock'),
    isRateLimited: hasNotice('rateLimit'),
    isSessionExpired: hasNotice('sessionExpired'),
    hasSignInPrompt:
      controls.some((control) => control.matches(selectors.signIn) || equalsPhrase(dom.getLabel(control), 'signIn')) ||
      dialogs.some((dialog) => startsWithPhrase(dialog.innerText, 'accountChooser')) ||
      (!hasAppShell && texts.some((text) => equalsPhrase(text, 'accountChooser'))),
    isUnavailable: turns.length === 0 && (hasVisiblePhrase('unavailable') || emptyAreas.some(hasOnlyRetryButton)),
    isFull:
      hasVisiblePhrase('conversationFull') ||
      (!isEnglish && filterCurrent(queryNamed('lengthAlert')).some(isLengthLimitAlert)),
    isOversized: hasVisiblePhrase('oversized'),
    hasResponseError: filterCurrent(queryNamed('responseError')).length > 0 || hasVisiblePhrase('responseError'),
    hasDeliveryTimeout: hasVisiblePhrase('harmlessAlert'),
    hasDialog: dialogs.some((dialog) => dialog.getAttribute('aria-modal') !== 'false'),
  }
}
