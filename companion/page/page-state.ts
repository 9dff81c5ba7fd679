// Reads and classifies the state of a page.
import type { PageReport } from '../../plugins/contracts/index.ts'
import type { DomHelpers } from './dom-helpers.ts'
import { readCard } from './readers/card.ts'
import { readComposer } from './readers/composer.ts'
import { readThread } from './readers/thread.ts'
import { readErrorState } from './readers/error-state.ts'
import type { SelectorName } from './selectors.ts'
import type { HttpFault, PageReader } from './tab.ts'

export async function readPageState({ readPageBatch }: PageReader) {
  const readers = { composer: readComposer, thread: readThread, errorState: readErrorState, card: readCard }
  const { card, ...pageState } = await readPageBatch(readers)
  return { ...pageState, hasCard: card.count > 0 }
}
export type PageState = Awaited<ReturnType<typeof readPageState>>

/** Classification inputs that are not in the DOM. */
export interface PageHints {
  fault?: HttpFault
  /** From the session endpoint. Takes precedence over a sign-in link on the page. */
  isSignedIn?: boolean
  isConversation?: boolean
}

export type PageStatus = Pick<PageReport, 'state' | 'detail'>

export const HTTP_FAULT_STATUSES: Record<HttpFault['kind'], PageStatus> = {
  challenge: { state: 'challenge', detail: 'ChatGPT requires human verification.' },
  throttled: { state: 'rate_limited', detail: 'ChatGPT reported too many requests.' },
}

export function classifyPage({ composer, thread, errorState, hasCard }: PageState, hints: PageHints = {}): PageStatus {
  if (hints.fault) return HTTP_FAULT_STATUSES[hints.fault.kind]
  const isSignedOut = hints.isSignedIn === undefined ? errorState.hasSignInPrompt : !hints.isSignedIn
  const isEmptyConversation = hints.isConversation && thread.turnIds.length === 0
  const rules: [unknown, PageStatus['state'], string][] = [
    [errorState.isChallenge, 'challenge', HTTP_FAULT_STATUSES.challenge.detail],
    [errorState.isAccountBlocked, 'challenge', 'ChatGPT reports suspicious activity on the account.'],
    [errorState.isRateLimited, 'rate_limited', HTTP_FAULT_STATUSES.throttled.detail],
    [errorState.isSessionExpired || isSignedOut, 'signed_out', 'The browser is not signed in to ChatGPT.'],
    [errorState.isFull, 'conversation_full', 'The conversation has reached its maximum length.'],
    [errorState.isUnavailable, 'unavailable', 'ChatGPT could not load the conversation.'],
    [isEmptyConversation, 'unknown', 'The conversation shows no turn (selector "turn").'],
    [hasCard, 'approval', 'ChatGPT is waiting for an approval.'],
    [composer.confirmStop, 'generating', 'ChatGPT asks whether to stop its response.'],
    [errorState.hasDialog, 'unknown', 'A dialog that is not recognised covers the page.'],
    [composer.isGenerating, 'generating', 'A response is in progress.'],
    [!composer.editor, 'unknown', 'The page does not have exactly one editor (selector "editor").'],
  ]
  const [, state, detail] = rules.find(([applies]) => applies) ?? [true, 'ready', 'A message can be sent.']
  return { state, detail }
}

const countMatches = ({ selectors, queryNamed }: DomHelpers) =>
  Object.entries(selectors).map(([name, selector]) => ({
    name,
    selector,
    count: queryNamed(name as SelectorName).length,
  }))

export async function buildPageReport(pageReader: PageReader, hints: PageHints = {}): Promise<PageReport> {
  const [pageState, counts] = await Promise.all([readPageState(pageReader), pageReader.readPage(countMatches)])
  const { editor, text, pills, isGenerating } = pageState.composer
  const hasDraft = !!text.trim() || pills.length > 0 || !!pageState.composer.send
  // The Send button is rendered only when there is a draft.
  const isFailed: Record<string, unknown> = {
    editor: !editor,
    turn: hints.isConversation && pageState.thread.turnIds.length === 0,
    send: hasDraft && !isGenerating && !pageState.composer.send,
  }
  return {
    ...classifyPage(pageState, hints),
    failed: Object.fromEntries(
      counts.filter(({ name }) => isFailed[name]).map(({ name, selector }) => [name, selector]),
    ),
    matches: Object.fromEntries(counts.map(({ name, count }) => [name, count])),
    hasDraft,
  }
}
