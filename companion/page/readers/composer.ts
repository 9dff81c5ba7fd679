import type { DomElement, DomNode } from '../dom.ts'
import type { DomHelpers } from '../dom-helpers.ts'

export function readComposer({
  editors,
  selectors,
  queryNamed,
  queryVisible,
  filterCurrent,
  isInside,
  isEnabled,
  getLabel,
  equalsPhrase,
  normalizeText,
}: DomHelpers) {
  const editor = editors.length === 1 ? editors[0] : undefined
  const form = editor?.closest('form')

  function getTypedText(node: DomNode): string {
    if (node.nodeType !== 1) return node.nodeType === 3 ? node.textContent : ''
    const element = node as DomElement
    if ([selectors.pill, selectors.notTyped, selectors.trailingBreak].some((candidate) => element.matches(candidate)))
      return ''
    const text = [...element.childNodes].map(getTypedText).join('')
    return ['p', 'br', 'div', 'li'].includes(element.localName) ? `${text}\n` : text
  }

  const stopButtons = [
    ...queryNamed('stop'),
    ...(form ? queryVisible('button', form) : []).filter((candidate) => equalsPhrase(getLabel(candidate), 'stop')),
  ]
  const stop = stopButtons.find(
    (candidate) => !isInside(candidate, 'prose', 'dialog') && !candidate.matches('[aria-label*=dictation i]'),
  )
  const sendButtons = queryNamed('send').filter(
    (candidate) => !stopButtons.includes(candidate) && !isInside(candidate, 'prose', 'dialog'),
  )
  // Other dialogs share this markup, so the submit button must also have the Stop button's label.
  const confirmStop = filterCurrent(queryNamed('stopDialog'))
    .flatMap((dialog) => queryVisible('form button[type=submit]', dialog))
    .find((button) => equalsPhrase(getLabel(button), 'stop') || (stop && getLabel(button) === getLabel(stop)))

  return {
    editor,
    text: editor ? (editor.value ?? getTypedText(editor)) : '',
    pills: (editor ? queryNamed('pill', editor) : []).map((pill) => ({
      appId: (pill.getAttribute('app-mention-path') ?? pill.getAttribute('data-id') ?? '').replace(/^\w+:(\/\/)?/, ''),
      name: normalizeText(pill.getAttribute('app-mention-display-name') ?? pill.getAttribute('data-keyword') ?? ''),
    })),
    send: sendButtons.length === 1 && isEnabled(sendButtons[0]!) ? sendButtons[0] : undefined,
    isGenerating: !!stop,
    stop: stop && isEnabled(stop) ? stop : undefined,
    confirmStop,
  }
}

/** Returns whether the editor received focus. A closing menu may still hold it. */
export function focusEditor({ editors: [editor], window }: DomHelpers): boolean {
  editor?.focus()
  return !!editor?.contains(window.document.activeElement)
}

/** Inserts `text` in one operation: keystrokes trigger Markdown shortcuts, and a long paste becomes an attachment. */
export function appendText({ editors: [editor], window }: DomHelpers, text: string): void {
  if (!editor) return
  editor.focus()
  if (editor.setSelectionRange) editor.setSelectionRange(editor.value!.length, editor.value!.length)
  else {
    window.getSelection().selectAllChildren([...editor.querySelectorAll(':scope > p')].at(-1) ?? editor)
    window.getSelection().collapseToEnd()
  }
  window.document.execCommand('insertText', false, text)
}

export function readMentionMenu({ queryNamed, isInside, getLines, normalizeText }: DomHelpers, name: string) {
  const rows = queryNamed('mentionRow').filter(
    (row) => !isInside(row, 'sidebar') && getLines(row)[0] === normalizeText(name),
  )
  return { count: rows.length, row: rows.length === 1 ? rows[0] : undefined }
}
