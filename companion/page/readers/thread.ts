import type { DomHelpers } from '../dom-helpers.ts'

export function readThread({ turns, lastTurn, selectors, queryNamed, isAfter, normalizeText }: DomHelpers) {
  const getTurnId = (turn: (typeof turns)[number]): string =>
    turn.getAttribute('data-turn-key') ?? turn.getAttribute('data-turn-id') ?? turn.getAttribute('data-testid') ?? ''
  const lastPromptTurn = turns.findLast(
    (turn) => turn.matches(selectors.userMessage) || turn.querySelector(selectors.userMessage),
  )
  const answer = lastTurn && queryNamed('answer', lastTurn).at(-1)
  return {
    turnIds: turns.map(getTurnId),
    hasPrompt: !!lastPromptTurn,
    promptTokens:
      (lastPromptTurn?.querySelector(selectors.userMessage) ?? lastPromptTurn)?.textContent.match(/[\da-z]{20,}/g) ??
      [],
    hasAnswer: !!answer?.textContent.trim(),
    isFinished: !!answer && queryNamed('turnActions', lastTurn).some((actions) => isAfter(actions, answer)),
    mentions: queryNamed('sentMention')
      .filter((mention) => mention.closest(selectors.userMessage))
      .map((mention) => ({
        appId: mention.getAttribute('data-prompt-link-href')?.replace('app://', ''),
        name: normalizeText(mention.textContent),
        isLatest: !!lastPromptTurn?.contains(mention),
      })),
  }
}

/** Reads the Chat/Work mode from the toggle buttons of a new chat, or from the sidebar badge of `conversationId`. */
export function readMode(
  { queryNamed, queryVisible, isInside, getLabel, equalsPhrase, getLines }: DomHelpers,
  conversationId: string | undefined,
) {
  const buttons = queryNamed('modeButton').filter((button) => !isInside(button, 'turn', 'sidebar', 'dialog'))
  const pairs = buttons.map((button) => buttons.filter((other) => other.parentElement === button.parentElement))
  const pair =
    pairs.find((candidate) => candidate.some((button) => equalsPhrase(getLabel(button), 'workMode'))) ??
    pairs.find((candidate) => candidate.length === 2 && !candidate[0]!.closest('form'))
  const chat = pair?.find((button) => equalsPhrase(getLabel(button), 'chatMode')) ?? pair?.[0]
  // A conversation can be titled "Work", so the badge counts only if the link has other text too.
  const hasBadge = (conversationId ? queryVisible(`a[href$="/c/${conversationId}"]`) : []).some(
    (link) =>
      !equalsPhrase(getLines(link).join(''), 'workMode') &&
      queryVisible('*', link).some((part) => equalsPhrase(part.textContent, 'workMode')),
  )
  const isChatDeselected = !conversationId && !!chat && !chat.matches('[aria-pressed=true], [aria-checked=true]')
  return { chat, isWork: hasBadge || isChatDeselected }
}
