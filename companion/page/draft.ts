// Manages the editor content. The companion sends or deletes only text that it typed.
import { hash } from 'node:crypto'
import { UnsentError } from '../errors.ts'
import { appendText, focusEditor, readComposer } from './readers/composer.ts'
import type { PageSession } from './page-session.ts'

type Composer = ReturnType<typeof readComposer>
type Content = Pick<Composer, 'text' | 'pills'>

/** The editor may substitute whitespace characters and collapse blank lines. */
const normalizeText = (text: string): string =>
  text
    .replace(/\p{Cf}|(?!\s)\p{Cc}/gu, '')
    .replace(/\s+/g, ' ')
    .trim()
const computeDigest = (text: string): string => hash('sha256', normalizeText(text).replaceAll(' ', ''))
const isEmpty = ({ text, pills }: Content): boolean => !normalizeText(text) && pills.length === 0

export const isSameText = (a: string, b: string): boolean => normalizeText(a) === normalizeText(b)

/** Whether `subsequence`, ignoring whitespace, can be obtained from `text` by deleting characters. */
export function isSubsequence(subsequence: string, text: string): boolean {
  let searchIndex = 0
  for (const character of normalizeText(subsequence).replaceAll(' ', '')) {
    searchIndex = text.indexOf(character, searchIndex) + 1
    if (searchIndex === 0) return false
  }
  return true
}

const getDraftKey = ({ tab }: PageSession): string => tab.getConversationId() ?? 'new'
const getOwnDraftDigests = (pageSession: PageSession): string[] =>
  pageSession.store.get('draft', getDraftKey(pageSession)) ?? []

/** Called before typing, because ChatGPT restores the draft after a companion crash. */
function recordOwnDraft(pageSession: PageSession, ...texts: string[]): void {
  const digests = new Set([...getOwnDraftDigests(pageSession), ...texts.map(computeDigest)])
  pageSession.store.set('draft', getDraftKey(pageSession), [...digests])
}

const isOwnerContent = (pageSession: PageSession, content: Content): boolean =>
  !isEmpty(content) &&
  (content.pills.length > 1 || !getOwnDraftDigests(pageSession).includes(computeDigest(content.text)))

/** An attachment is detectable only as an enabled Send button with an empty editor. Polls, since the button lags. */
async function hasAttachment({ readPage, waitUntil, timeouts }: PageSession): Promise<boolean> {
  const hasNoAttachment = (composer: Composer): boolean => !(composer.editor && composer.send && isEmpty(composer))
  return !(await waitUntil(() => readPage(readComposer).then(hasNoAttachment), timeouts.control / 8))
}

export async function hasOwnerDraft(pageSession: PageSession): Promise<boolean> {
  const content = await pageSession.readPage(readComposer)
  return isEmpty(content) && content.send ? hasAttachment(pageSession) : isOwnerContent(pageSession, content)
}

export async function assertNoOwnerDraft(pageSession: PageSession): Promise<void> {
  if (!(await hasOwnerDraft(pageSession))) return
  const message = 'There is a draft in the browser window that Backchannel did not type. Send or delete it, then Retry.'
  throw new UnsentError('needs_owner', message)
}

export async function typeText(pageSession: PageSession, text: string): Promise<void> {
  // Also record the empty string, because a selected mention leaves a pill and no text.
  recordOwnDraft(pageSession, text, '')
  await pageSession.waitUntil(() => pageSession.readPage(focusEditor))
  await pageSession.readPage(appendText, text)
}

export async function insertPrompt(pageSession: PageSession, prompt: string): Promise<void> {
  // A prompt appended to the owner's draft would be sent twice: with that draft, and again on retry.
  await assertNoOwnerDraft(pageSession)
  await typeText(pageSession, prompt.replaceAll('\r\n', '\n'))
  const readEditorText = async (): Promise<string> => (await pageSession.readPage(readComposer)).text
  const isPromptComplete = async (): Promise<boolean> => isSameText(await readEditorText(), prompt)
  if (await pageSession.waitUntil(isPromptComplete, pageSession.timeouts.control / 4)) return
  const text = await readEditorText()
  if (isSubsequence(text, prompt)) recordOwnDraft(pageSession, text)
  throw new UnsentError(
    'editor',
    `The editor accepted ${normalizeText(text).length} of ${normalizeText(prompt).length} characters.`,
  )
}

/** Clears the editor unless it contains the owner's draft, and returns whether it is empty. Ignores cancellation. */
export async function clearOwnDraft(pageSession: PageSession): Promise<boolean> {
  const { tab, readPage, store } = pageSession
  let content = await readPage(readComposer)
  for (let attemptCount = 0; attemptCount < 3; attemptCount++) {
    if (isEmpty(content) || isOwnerContent(pageSession, content)) break
    // Without focus in the editor, these keys could activate a dialog or an approval card.
    if (await readPage(focusEditor)) {
      await tab.page.keyboard.press('ControlOrMeta+A')
      await tab.page.keyboard.press('Backspace')
    }
    content = await readPage(readComposer)
  }
  if (content.editor && isEmpty(content)) store.delete('draft', getDraftKey(pageSession))
  return isEmpty(content)
}

export async function ensureEmptyEditor(pageSession: PageSession): Promise<void> {
  const isCleared = await clearOwnDraft(pageSession)
  await assertNoOwnerDraft(pageSession)
  if (isCleared) return
  pageSession.tab.isStale = true
  throw new UnsentError('editor', 'The editor could not be emptied.')
}
