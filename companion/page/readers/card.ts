import type { DomElement } from '../dom.ts'
import type { DomHelpers } from '../dom-helpers.ts'

/** Reads the approval card of the latest turn. `names` are the accepted names of the connector. */
export function readCard(dom: DomHelpers, names: string[] = []) {
  const {
    lastTurn,
    phrases,
    selectors,
    queryNamed,
    queryVisible,
    filterCurrent,
    isInside,
    getLines,
    getLabel,
    foldCase,
    containsPhrase,
    startsWithPhrase,
    equalsPhrase,
  } = dom

  const getAnswerButtons = (card: DomElement) =>
    queryVisible('button:not([aria-haspopup])', card).filter((candidate) => getLines(candidate)[0])
  const hasQuestion = (element: DomElement) =>
    getLines(element).some(
      (line) => startsWithPhrase(line, 'approvalQuestion') || startsWithPhrase(line, 'fileQuestion'),
    )
  const hasDenyButton = (card: DomElement) =>
    getAnswerButtons(card).some((candidate) => equalsPhrase(getLabel(candidate), 'deny'))
  const isUnmarkedCard = (container: DomElement) =>
    !container.matches(selectors.stopDialog) &&
    (hasQuestion(container) ||
      hasDenyButton(container) ||
      (!!lastTurn?.contains(container) && getAnswerButtons(container).length > 1))
  const getAlertContainer = (alert: DomElement) => {
    const form = alert.parentElement!.querySelector(':scope > form')
    return form?.querySelector(selectors.cardOptions) ? alert.parentElement! : alert
  }
  const unmarkedContainers = [...queryNamed('dialog'), ...queryNamed('alert').map(getAlertContainer)].filter(
    (container) => !isInside(container, 'card'),
  )
  const isLatest = (card: DomElement) => !lastTurn || dom.isAfter(card, lastTurn) || card.matches(selectors.dialog)
  // Not passed to `filterCurrent`: an open menu sets `aria-hidden` on the rest of the page.
  const markedCards = queryNamed('card').filter((card) => !isInside(card, 'prose'))
  const cards = dom
    .filterOutermost([...markedCards, ...filterCurrent(unmarkedContainers).filter(isUnmarkedCard)])
    .filter(isLatest)
  const card = cards.length === 1 ? cards[0] : undefined
  if (!card) return { count: cards.length, isOwnConnector: false }

  // The pill may show the name as a slug.
  const toSlug = (text: string) => foldCase(text).replace(/[\s_@-]+/g, '')
  const isConnectorName = (text: string) => names.some((name) => toSlug(name) === toSlug(text))
  /** Matches a name within a sentence of any language, but not as part of a longer name. */
  const containsConnectorName = (text: string) =>
    names.some((name) => {
      const [before, after] = text.split(dom.normalizeText(name))
      return after !== undefined && !/[\w-]$/.test(before!) && !/^([\w-]| [\p{Lu}\d(])/u.test(after)
    })
  function isConnectorRequested(): boolean {
    const [shownName] = queryNamed('cardName', card)
    if (shownName) return isConnectorName(shownName.textContent)
    const [question = '', description = ''] = getLines(card!)
    const questionPrefix = phrases.approvalQuestion.find((phrase) => foldCase(question).startsWith(foldCase(phrase)))
    if (questionPrefix) return isConnectorName(question.slice(questionPrefix.length).replace(/\?.*/, ''))
    return containsConnectorName(startsWithPhrase(question, 'fileQuestion') ? description : question)
  }

  const [options, ...extraOptions] = queryNamed('cardOptions', card)
  const menus = queryVisible('[role=menu]:not([data-state=closed])')
  const items = menus.length === 1 ? queryVisible('[role^=menuitem]', menus[0]) : []
  const [onceLabel = '', conversationLabel = ''] = items.map(getLabel)
  const isScoped =
    items.length === 2 &&
    !containsConnectorName(onceLabel) &&
    containsConnectorName(conversationLabel) &&
    !containsPhrase(conversationLabel, 'always')

  // The legacy card has no options menu, so only its "Allow once" button is used.
  const answerButtons = getAnswerButtons(card)
  const [labelMatch, ...extraLabelMatches] = answerButtons.filter((button) =>
    equalsPhrase(getLabel(button), 'allowOnce'),
  )
  const indexMatch =
    answerButtons.length === 2 && !equalsPhrase(getLabel(answerButtons[1]!), 'deny') ? answerButtons[1] : undefined
  const allowOnceButton = extraLabelMatches.length > 0 ? undefined : (labelMatch ?? indexMatch)
  const isLegacyCard = !options && !card.matches('[data-codex-approval-surface]')

  return {
    count: 1,
    isOwnConnector: isConnectorRequested(),
    options: extraOptions.length === 0 && answerButtons.length === 2 ? options : undefined,
    isMenuOpen: menus.length > 0,
    allowConversation: isScoped ? items[1] : undefined,
    allowOnce:
      isLegacyCard && allowOnceButton && !containsPhrase(getLabel(allowOnceButton), 'always')
        ? allowOnceButton
        : undefined,
  }
}
