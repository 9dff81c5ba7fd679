import type { Connector } from '../store.ts'
import { UnsentError } from '../errors.ts'
import { ensureEmptyEditor, typeText } from './draft.ts'
import { readComposer, readMentionMenu } from './readers/composer.ts'
import type { PageSession } from './page-session.ts'

const toSlug = (name: string): string =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_-]+/g, '')

export const buildConnectorKey = ({ job }: PageSession, account: string): string =>
  `${account} ${job.settings.connectorName}`

/** Inserts the connector's pill and returns the connector. If the menu does not list it, clears the editor. */
export async function selectConnector(pageSession: PageSession): Promise<Connector | undefined> {
  const { job, readPage, findElement, waitUntil, clickElement, timeouts } = pageSession
  const name = job.settings.connectorName
  job.enterPhase('Choosing the connector')
  // Type the query once, because each edit restarts the search.
  await typeText(pageSession, `@${name}`)
  const count = await waitUntil(async () => (await readPage(readMentionMenu, name)).count, timeouts.mention)
  if (count && count > 1) {
    throw new UnsentError(
      'needs_owner',
      `ChatGPT has ${count} connectors named "${name}". Rename or remove the others.`,
    )
  }
  // Click the row: Enter would send the query as a message if the menu has closed.
  const isClicked =
    count && (await clickElement(findElement(readMentionMenu, ({ row }) => row, name)).catch(() => false))
  const pill = isClicked && (await waitUntil(async () => (await readPage(readComposer)).pills[0]))
  if (!pill) return ensureEmptyEditor(pageSession).then(() => undefined)
  if (!pill.appId || toSlug(pill.name) !== toSlug(name)) {
    throw new UnsentError(
      'needs_owner',
      `Selecting "${name}" inserted the connector "${pill.name}". Check the name in Settings.`,
    )
  }
  return { appId: pill.appId, shownName: pill.name }
}

/** Trust on first use: the first app id found for `connectorName` is stored, and any other is rejected. */
export async function insertMention(pageSession: PageSession, account: string): Promise<Connector | undefined> {
  const selectedConnector = await selectConnector(pageSession)
  const trustedConnector = pageSession.store.get('connector', buildConnectorKey(pageSession, account))
  if (selectedConnector && trustedConnector && selectedConnector.appId !== trustedConnector.appId) {
    const cause = `"${pageSession.job.settings.connectorName}" now refers to a different app.`
    throw new UnsentError(
      'needs_owner',
      `${cause} If you reinstalled it, press Refresh connector in Settings → Browser.`,
    )
  }
  if (selectedConnector && !trustedConnector)
    pageSession.store.set('connector', buildConnectorKey(pageSession, account), selectedConnector)
  return selectedConnector
}
