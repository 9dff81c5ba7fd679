import type { BrowserModel } from '../../plugins/contracts/index.ts'
import { UnsentError } from '../errors.ts'
import { listFallbackCandidates, type Choice } from './choices.ts'
import { isAvailable, createPicker } from './picker.ts'
import { readPicker } from './readers/picker.ts'
import { readMode } from './readers/thread.ts'
import type { PageSession } from './page-session.ts'

/** The picker renders after the editor, and never on a free account. */
const hasPicker = async ({ readPage, waitUntil }: PageSession, timeoutMs: number): Promise<boolean> =>
  !!(await waitUntil(async () => (await readPage(readPicker)).trigger, timeoutMs))

const formatChoice = ({ model, effort }: Choice): string => [model, effort].filter(Boolean).join(' at effort ')

type Selection = Awaited<ReturnType<ReturnType<typeof createPicker>['readSelection']>>

/** Called before a change, so that the selection can be restored even if the companion is killed. */
function saveOriginalSelection({ store }: PageSession, account: string, { models, effortId }: Selection): void {
  if (store.get('originalSelection', account)) return
  store.set('originalSelection', account, { model: models.find(({ isSelected }) => isSelected)?.id, effort: effortId })
}

/**
 * The page keeps the last model chosen in any chat, so a chat without a model needs one selected too:
 * the Default row, else Latest, else `originalModel`. Returns whether the model changed.
 */
async function selectDefaultModel(
  pageSession: PageSession,
  { models }: Selection,
  originalModel?: string,
): Promise<boolean> {
  const picker = createPicker(pageSession)
  const rows = models.filter(isAvailable)
  const defaultRow = rows.find(({ isDefault }) => isDefault) ?? rows.find(({ isLatest }) => isLatest)
  const modelId = defaultRow?.id ?? originalModel
  if (!modelId || rows.some(({ id, isSelected }) => id === modelId && isSelected)) return false
  // If `originalModel` has been withdrawn, the page's first row replaces it.
  if (!(await picker.setModel(modelId)) && rows[0]) await picker.setModel(rows[0].id)
  return true
}

/** Selects `originalEffort`, or the next lower one that the chosen model has. */
async function restoreEffort(pageSession: PageSession, originalEffort: string | undefined): Promise<void> {
  if (!originalEffort) return
  for (const { effort } of listFallbackCandidates({ effort: originalEffort })) {
    if (await createPicker(pageSession).setEffort(effort!)) return
  }
}

/** For a chat with neither a model nor an effort. */
async function applyDefaults(pageSession: PageSession, account: string): Promise<void> {
  const { job, tab, store, timeouts } = pageSession
  const picker = createPicker(pageSession)
  const originalSelection = store.get('originalSelection', account)
  if (originalSelection) job.enterPhase('Checking the model')
  if (
    !(await hasPicker(
      pageSession,
      originalSelection ? timeouts.control : tab.loadedAt + timeouts.control / 4 - Date.now(),
    ))
  )
    return
  const selection = await picker.readSelection().catch((error: unknown) => {
    // With no selection to restore, an unrecognised picker must not block the message.
    if (originalSelection) throw error
  })
  if (!selection) return
  const hasChangedModel = await selectDefaultModel(pageSession, selection, originalSelection?.model)
  await restoreEffort(pageSession, originalSelection?.effort)
  store.delete('originalSelection', account)
  if (hasChangedModel || selection.isOverLimit) await picker.assertWithinLimit()
}

/** Selects `choice` or its first available fallback. Returns a notice if a fallback was used. */
export async function applyChoice(
  pageSession: PageSession,
  choice: Choice,
  account: string,
): Promise<string | undefined> {
  const { job, store, timeouts } = pageSession
  const picker = createPicker(pageSession)
  if (!choice.model && !choice.effort) {
    await applyDefaults(pageSession, account)
    return undefined
  }
  job.enterPhase('Checking the model')
  const hint = "Choose another in the chat's settings, or none."
  if (!(await hasPicker(pageSession, timeouts.control))) {
    throw new UnsentError(
      'needs_owner',
      `The page has no model picker, so ${formatChoice(choice)} cannot be set. ${hint}`,
    )
  }
  const originalSelection = store.get('originalSelection', account)
  if (!originalSelection || !choice.model) {
    const selection = await picker.readSelection()
    saveOriginalSelection(pageSession, account, selection)
    if (!choice.model) await selectDefaultModel(pageSession, selection, originalSelection?.model)
  }
  const missingModels = new Set<string | undefined>()
  for (const [index, candidate] of listFallbackCandidates(choice).entries()) {
    const { model, effort } = candidate
    if (missingModels.has(model)) continue
    if (index > 0) job.enterPhase(`Trying ${formatChoice(candidate)}`)
    if (model && !(await picker.setModel(model))) missingModels.add(model)
    else if (!effort || (await picker.setEffort(effort))) {
      if (!effort) await restoreEffort(pageSession, originalSelection?.effort)
      return index > 0
        ? `${formatChoice(choice)} was not available, so ${formatChoice(candidate)} was used.`
        : undefined
    }
  }
  throw new UnsentError('needs_owner', `ChatGPT does not offer ${formatChoice(choice)}. ${hint}`)
}

/** Selects each model to read its efforts, then restores the owner's selection. */
export async function readModelCatalog(pageSession: PageSession, account: string): Promise<BrowserModel[]> {
  pageSession.job.enterPhase('Reading the models')
  if (!(await hasPicker(pageSession, pageSession.timeouts.control))) return []
  const picker = createPicker(pageSession)
  const rows = (await picker.listModels()).filter(isAvailable)
  const selection = await picker.readSelection()
  const wasChanged = !!pageSession.store.get('originalSelection', account)
  saveOriginalSelection(pageSession, account, selection)
  const models: BrowserModel[] = []
  for (const { id, title } of rows) {
    pageSession.job.enterPhase(`Reading the efforts of ${title}`)
    if (await picker.setModel(id)) models.push({ id, title, efforts: (await picker.listEfforts()).efforts })
  }
  const model = rows.find(({ isSelected }) => isSelected)
  if (model) await picker.setModel(model.id)
  if (selection.effortId) await picker.setEffort(selection.effortId)
  if (!wasChanged) pageSession.store.delete('originalSelection', account)
  return models
}

/** Work mode also has a composer, and selecting a model can switch to it. */
export async function ensureChatMode(pageSession: PageSession): Promise<void> {
  const { tab, readPage, findElement, clickElement, waitUntil } = pageSession
  const conversationId = tab.getConversationId()
  const isChat = async (): Promise<boolean> => !(await readPage(readMode, conversationId)).isWork
  if (await isChat()) return
  if (!conversationId) {
    const isClicked = await clickElement(findElement(readMode, ({ chat }) => chat, conversationId))
    if (isClicked && (await waitUntil(isChat))) return
  }
  throw new UnsentError('needs_owner', 'This conversation is in Work mode. Backchannel sends only in Chat mode.')
}
