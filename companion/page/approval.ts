import { hash } from 'node:crypto'
import { UnsentError } from '../errors.ts'
import { verifyAccount, type NavigationTarget } from './navigation.ts'
import { buildConnectorKey } from './mention.ts'
import { readCard } from './readers/card.ts'
import { readComposer } from './readers/composer.ts'
import { readThread } from './readers/thread.ts'
import type { PageSession } from './page-session.ts'

const createManualApprovalError = (cause: string): UnsentError =>
  new UnsentError('needs_owner', `ChatGPT is waiting for an approval, and ${cause}. Answer it in the browser window.`)

/** A turn's id can change during the response, so the pairing turn is identified by the reference in `prompt`. */
export const getPairingReference = (prompt: string): string => hash('sha256', /[\da-z]{20,}/.exec(prompt)?.[0] ?? '')

export function isOwnPairing({ store, tab }: PageSession, { promptTokens }: ReturnType<typeof readThread>): boolean {
  const sentReference = store.get('pairing', tab.getConversationId() ?? '')?.reference
  return promptTokens.some((token) => getPairingReference(token) === sentReference)
}

/** The card shows only a connector name, so the app id is verified against the conversation's mentions. */
async function assertTrustedApp(
  pageSession: PageSession,
  account: string,
  names: string[],
  isPairing: boolean,
): Promise<void> {
  const thread = await pageSession.readPage(readThread)
  const { mentions } = thread
  const trustedConnector = pageSession.store.get('connector', buildConnectorKey(pageSession, account))
  const isPairingTurn = isOwnPairing(pageSession, thread)
  if (isPairing && !isPairingTurn) throw createManualApprovalError('the conversation is not paired yet')
  if (!trustedConnector && !isPairingTurn) throw createManualApprovalError('the connector has not been verified yet')
  const latestMentions = mentions.filter(({ isLatest }) => isLatest)
  const relevantMentions =
    latestMentions.length > 0
      ? latestMentions
      : mentions.filter(({ name }) => names.some((connectorName) => name.includes(connectorName)))
  if (relevantMentions.some(({ appId }) => appId !== trustedConnector?.appId))
    throw createManualApprovalError('its turn mentions another app')
}

/** Approves the latest turn's card for this conversation at most. Throws `needs_owner` if it cannot be verified. */
export async function approveToolCall(
  pageSession: PageSession,
  target: NavigationTarget & { account: string },
  isPairing: boolean,
): Promise<void> {
  const { job, readPage, findElement, waitUntil, clickElement, timeouts, store } = pageSession
  if (!job.settings.mayApprove) throw createManualApprovalError('autoApproveToolCalls is off')
  const shownName = store.get('connector', buildConnectorKey(pageSession, target.account))?.shownName
  const names = [job.settings.connectorName, ...(shownName ? [shownName] : [])]
  const readApprovalCard = () => readPage(readCard, names)

  job.enterPhase('Approving the tool call', timeouts.stop + 3 * timeouts.control)
  if (!(await readApprovalCard()).isOwnConnector) throw createManualApprovalError(`the card is not for "${names[0]}"`)
  await assertTrustedApp(pageSession, target.account, names, isPairing)
  // Approving while the Stop button is visible can make the turn fail.
  if (!(await waitUntil(async () => !(await readPage(readComposer)).isGenerating, timeouts.stop))) {
    throw new UnsentError('failed', 'An approval is waiting, but the response is still running.')
  }
  await verifyAccount(pageSession, target)

  const allowOnceButton = findElement(readCard, (card) => (card.isOwnConnector ? card.allowOnce : undefined), names)
  if (!(await clickElement(allowOnceButton))) {
    const findOptionsButton = () =>
      findElement(readCard, (card) => (card.isOwnConnector ? card.options : undefined), names)
    if (!(await readApprovalCard()).isMenuOpen && !(await clickElement(findOptionsButton()))) {
      throw createManualApprovalError('its buttons are not recognised')
    }
    await waitUntil(async () => (await readApprovalCard()).isMenuOpen)
    const allowItem = findElement(readCard, (card) => (card.isOwnConnector ? card.allowConversation : undefined), names)
    if (!(await clickElement(allowItem))) {
      // Close the menu with its trigger, because Escape denies the request.
      await (await findOptionsButton())?.click({ force: true })
      throw createManualApprovalError('its menu does not have the two expected options')
    }
  }
  if (!(await waitUntil(async () => (await readApprovalCard()).count === 0))) {
    pageSession.tab.isStale = true
    throw new UnsentError('failed', 'The approval card is still visible after it was answered.')
  }
}
