// Maintenance calls that the owner triggers from Settings or the CLI.
import type { PageReport } from '../plugins/contracts/index.ts'
import type { Caller, Job } from './jobs.ts'
import { clickRefresh } from './page/connector-settings.ts'
import { ensureEmptyEditor, clearOwnDraft } from './page/draft.ts'
import { buildConnectorKey, selectConnector } from './page/mention.ts'
import { ensureChatMode, readModelCatalog } from './page/models.ts'
import { fetchAuthSession } from './page/auth-session.ts'
import { buildPageReport } from './page/page-state.ts'
import { createPageReader } from './page/tab.ts'
import { buildMatchers } from './page/matchers.ts'
import { buildModelsKey, type CompanionContext } from './context.ts'
import { UnsentError } from './errors.ts'

const NEW_CHAT_TARGET = { path: '/', isManual: true }

export async function refreshModels(context: CompanionContext, job: Job): Promise<void> {
  const { pageSession, account } = await context.openPageSession(job, NEW_CHAT_TARGET)
  await ensureChatMode(pageSession)
  context.store.set('models', buildModelsKey(account), await readModelCatalog(pageSession, account))
  context.updateState({})
}

/** Stores the app currently named `connectorName` as trusted, and makes ChatGPT reload its tool list. */
export async function refreshConnector(context: CompanionContext, job: Job): Promise<void> {
  const { connectorName: name } = job.settings
  if (!name) throw new UnsentError('cancelled', "Save the connector's name first.")
  // A newly installed connector appears only after a page reload.
  for (const tab of context.window.listTabs()) tab.isStale = true
  const { pageSession, account } = await context.openPageSession(job, NEW_CHAT_TARGET)
  await ensureEmptyEditor(pageSession)
  const connector = await selectConnector(pageSession).finally(() => clearOwnDraft(pageSession))
  if (!connector) throw new UnsentError('needs_owner', `ChatGPT offers no connector named exactly "${name}".`)
  context.store.set('connector', buildConnectorKey(pageSession, account), connector)

  await clickRefresh(pageSession, connector.appId)
}

/** Read-only, so it bypasses the job queue. */
export async function inspectOpenPage({ window }: CompanionContext, { settings }: Caller): Promise<PageReport> {
  window.assertNotSigningIn()
  const tab = window.listTabs().find((candidate) => candidate.page.url() !== 'about:blank')
  if (!tab)
    throw new UnsentError(
      'failed',
      'No page is open. A wake opens one, and so does Refresh models in Settings → Browser.',
    )
  const { state } = await fetchAuthSession(tab, settings.waitsMs.control / 2)
  return buildPageReport(createPageReader(tab.page, buildMatchers(settings)), {
    fault: tab.fault,
    isSignedIn: state === 'unknown' ? undefined : state === 'signed_in',
    isConversation: !!tab.getConversationId(),
  })
}
