// Unsaved input, by setting key. It outlives its field, so that no way of leaving the field can drop it silently.
import { SvelteMap } from 'svelte/reactivity'
import type { ActionInput, Setting } from '../../../plugins/contracts/index.ts'
import { showToast } from '../components/toasts.svelte.ts'
import { sendKeepaliveAction } from '../service/keepalive.ts'
import { act } from '../service/transport.svelte.ts'
import { session } from '../service/session.svelte.ts'
import { settingsStore } from './store.svelte.ts'
import { splitLines, formatFieldValue, parseFieldValue, type Schema } from './values.ts'

const STORAGE_KEY = 'backchannel:settings-drafts'
/** Long enough for a reload. An older draft could overwrite a change that was made since. */
const MAX_STORED_AGE_MS = 60_000

interface Draft {
  setting: Setting
  text: string
  error?: string
}

type SaveRequest =
  | { name: 'settings.set'; input: ActionInput<'settings.set'> }
  | { name: 'settings.addItems'; input: ActionInput<'settings.addItems'> }

const drafts = new SvelteMap<string, Draft>()
const pendingSaves = new WeakMap<Draft, Promise<boolean>>()

export const getDraft = (key: string): Draft | undefined => drafts.get(key)
export const editDraft = (setting: Setting, text: string): void => void drafts.set(setting.key, { setting, text })
export const discardDraft = (key: string): void => void drafts.delete(key)

/** Omits the config file's name and line, which the form does not show. */
export function formatSaveError(key: string, { message }: Error): string {
  const [, cause] = message.split(new RegExp(`: ${key}[.\\d]*: `))
  return `Not saved: ${cause ?? message}`
}

/** Returns `undefined` if the draft changes nothing. A secret's field always looks empty, so a blank one is no change. */
function buildRequest({ setting, text }: Draft): SaveRequest | undefined {
  const { key, value, items } = settingsStore.settings?.find((candidate) => candidate.key === setting.key) ?? setting
  const schema = setting.schema as Schema
  if (text.trim() === formatFieldValue(value, schema)) return undefined
  if (items) return { name: 'settings.addItems', input: { key, values: splitLines(text) } }
  return { name: 'settings.set', input: { key, value: parseFieldValue(text, schema) } }
}

async function sendDraft(draft: Draft): Promise<boolean> {
  const { key } = draft.setting
  try {
    await settingsStore.update(async () => {
      const request = buildRequest(draft)
      return request && act(request.name, request.input)
    })
    if (drafts.get(key) === draft) drafts.delete(key)
    return true
  } catch (error) {
    if (drafts.get(key) === draft) drafts.set(key, { ...draft, error: formatSaveError(key, error as Error) })
    return false
  }
}

/** Resolves with `false` if the key's draft was not saved. The draft then stays, with its `error`. */
export function saveDraft(key: string): Promise<boolean> {
  const draft = drafts.get(key)
  if (!draft) return Promise.resolve(true)
  if (!pendingSaves.has(draft)) pendingSaves.set(draft, sendDraft(draft))
  return pendingSaves.get(draft)!
}

/** Saves the drafts of one page of Settings. Resolves with whether all were saved. */
export async function savePageDrafts(page: string): Promise<boolean> {
  const pageDrafts = [...drafts.values()].filter(({ setting }) => setting.page === page)
  const results = await Promise.all(pageDrafts.map(({ setting }) => saveDraft(setting.key)))
  return results.every(Boolean)
}

/** An unloading page gets no response, so the drafts are also stored for the next page of this tab to check. */
function saveDraftsOnUnload(): void {
  const unsentDrafts = [...drafts.values()].filter(({ error }) => !error)
  if (unsentDrafts.length === 0 || !session.token) return
  for (const draft of unsentDrafts) {
    const request = buildRequest(draft)
    if (request) sendKeepaliveAction(request.name, request.input)
  }
  sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ storedAt: Date.now(), drafts: unsentDrafts }))
}

/** Restores the drafts that the previous page of this tab stored, and returns their keys. */
export function restoreDrafts(): string[] {
  try {
    const storedDrafts: { storedAt: number; drafts: Draft[] } | null = JSON.parse(
      sessionStorage.getItem(STORAGE_KEY) ?? 'null',
    )
    sessionStorage.removeItem(STORAGE_KEY)
    if (!storedDrafts || Date.now() - storedDrafts.storedAt > MAX_STORED_AGE_MS) return []
    for (const { setting, text } of storedDrafts.drafts) editDraft(setting, text)
    return storedDrafts.drafts.map(({ setting }) => setting.key)
  } catch {
    // The browser blocks storage.
    return []
  }
}

/** For a draft whose field may no longer be on screen: an error is also shown as a toast. */
export async function saveDraftInBackground(key: string): Promise<void> {
  if (await saveDraft(key)) return
  const draft = drafts.get(key)
  if (draft?.error) showToast(`${(draft.setting.schema as Schema).title ?? key}. ${draft.error}`)
}

addEventListener('pagehide', saveDraftsOnUnload)
