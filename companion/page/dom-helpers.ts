// `createDomHelpers` and every `Reader` are serialised and evaluated in the page, so they cannot use outer variables.
import type { DomElement, DomNode, DomWindow } from './dom.ts'
import type { PhraseName, SelectorName } from './selectors.ts'
import type { Matchers } from './matchers.ts'

export type DomHelpers = ReturnType<typeof createDomHelpers>
export type Reader<Result, Input = void> = (dom: DomHelpers, input: Input) => Result

export function createDomHelpers({ selectors, phrases }: Matchers) {
  const window = globalThis as unknown as DomWindow
  const root = window.document.documentElement

  for (const [name, selector] of Object.entries(selectors)) {
    try {
      root.matches(selector)
    } catch {
      throw new Error(`agentChat.automation.browser.selectors.${name}: not a CSS selector`)
    }
  }

  function isVisible(element: DomElement): boolean {
    if (element.checkVisibility({ visibilityProperty: true })) return !element.closest('[inert]')
    return window.getComputedStyle(element).display === 'contents' && isVisible(element.parentElement!)
  }

  const queryVisible = (selector: string, container = root) =>
    [...container.querySelectorAll(selector)].filter(isVisible)
  const queryNamed = (name: SelectorName, container = root) => queryVisible(selectors[name], container)
  const isInside = (element: DomElement, ...names: SelectorName[]) =>
    names.some((name) => element.closest(selectors[name]))
  const filterOutermost = (elements: DomElement[]) =>
    elements.filter((inner) => !elements.some((outer) => outer !== inner && outer.contains(inner)))
  const isAfter = (later: DomNode, earlier: DomNode) => (earlier.compareDocumentPosition(later) & 4) > 0

  const normalizeText = (text: string) =>
    text
      .normalize('NFKC')
      .replace(/\p{Cf}/gu, '')
      .replaceAll('’', "'")
      .replace(/\s+/g, ' ')
      .trim()
  const foldCase = (text: string) => normalizeText(text).toLowerCase()
  const getLines = (element: DomElement) => element.innerText.split('\n').map(normalizeText).filter(Boolean)

  const turns = filterOutermost(queryNamed('turn'))
  const lastTurn = turns.at(-1)
  const richEditors = queryNamed('editor')
  const editors = richEditors.length > 0 ? richEditors : queryNamed('plainEditor')

  return {
    window,
    root,
    selectors,
    phrases,
    turns,
    lastTurn,
    editors,
    isVisible,
    queryVisible,
    queryNamed,
    isInside,
    filterOutermost,
    isAfter,
    normalizeText,
    foldCase,
    getLines,
    /** Excludes elements that are hidden, inside message content or in an earlier turn. */
    filterCurrent: (elements: DomElement[]) =>
      elements.filter(
        (element) =>
          !isInside(element, 'prose') &&
          !element.closest('[aria-hidden=true], [data-state=closed]:not(button, a)') &&
          !turns.some((turn) => turn !== lastTurn && turn.contains(element)),
      ),
    /** Strips keyboard hints such as "Esc". */
    getLabel: (element: DomElement) =>
      normalizeText(
        element.getAttribute('aria-label') ?? (getLines(element)[0] ?? '').replace(/\s*(Esc|Enter|[⏎↵])$/, ''),
      ),
    isEnabled: (element: DomElement) => !element.matches(':disabled, [aria-disabled=true]'),
    containsPhrase: (text: string, name: PhraseName) =>
      phrases[name].some((phrase) => foldCase(text).includes(foldCase(phrase))),
    startsWithPhrase: (text: string, name: PhraseName) =>
      phrases[name].some((phrase) => foldCase(text).startsWith(foldCase(phrase))),
    equalsPhrase: (text: string, name: PhraseName) =>
      phrases[name].some((phrase) => foldCase(text) === foldCase(phrase)),
  }
}
