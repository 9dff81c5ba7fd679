import { baseKeymap } from 'prosemirror-commands'
import { keymap } from 'prosemirror-keymap'
import { Fragment, Slice } from 'prosemirror-model'
import { EditorState, Selection } from 'prosemirror-state'
import { Decoration, DecorationSet, EditorView } from 'prosemirror-view'
import { getDocContent, createDoc, createParagraphs, createPill, schema } from './schema.js'
import { setState, isNew, state } from './state.js'
import { translate } from './translations.js'

const MAX_PASTE_LENGTH = 10_000
const MAX_TYPED_LENGTH = 50_000

const getMentionQuery = ({ selection: { $head } }) =>
  /(?:^|\s)@([^@\n]{0,60})$/.exec($head.parent.textBetween(0, $head.parentOffset, '', '\n'))?.[1]

function createCursorTarget() {
  const span = Object.assign(document.createElement('span'), { textContent: '\ufeff' })
  span.setAttribute('data-inline-selection-pill-cursor-target', '')
  return span
}

function buildDecorations({ doc }) {
  const placeholder = { 'data-empty-paragraph': 'true', 'data-placeholder': translate('Ask anything') }
  const decorationList = doc.content.size === 2 ? [Decoration.node(0, 2, placeholder)] : []
  doc.descendants((node, position) => {
    if (node.type.name === 'pill')
      decorationList.push(Decoration.widget(position, createCursorTarget, { key: 'target', side: -1 }))
  })
  return DecorationSet.create(doc, decorationList)
}

/** Applies the `insertion` switch to an edit. An @ query is exempt. */
function applyInsertionFault(previousState, nextState) {
  const { insertion, truncateAt } = state.switches
  const { size } = nextState.doc.content
  if (size <= previousState.doc.content.size || getMentionQuery(nextState) !== undefined) return nextState
  if (insertion === 'ignore') return previousState
  if (insertion === 'truncate' && size - 2 > truncateAt)
    return nextState.apply(nextState.tr.delete(truncateAt + 1, size - 1))
  if (insertion !== 'nbsp') return nextState
  const { tr } = nextState
  nextState.doc.descendants(({ text = '' }, position) => {
    for (const { index } of text.matchAll(/ (?= )/g)) tr.insertText('\u00a0', position + index, position + index + 1)
  })
  return nextState.apply(tr)
}

/** `fill()` and CDP insertion arrive as one large keystroke. `execCommand` fires no `beforeinput` event. */
function handleBeforeInput(view, event) {
  if (event.inputType !== 'insertText' || event.data.length < 2) return false
  event.preventDefault()
  const [firstLine] = event.data.split('\n')
  view.dispatch(view.state.tr.insertText(firstLine.replace(/^(#+|[-*>]) /, '').slice(0, MAX_TYPED_LENGTH)))
  return true
}

const buildAttributes = () => ({
  role: 'textbox',
  'aria-multiline': 'true',
  ...(isNew
    ? { 'data-composer-markdown': '', 'aria-label': translate('Ask ChatGPT') }
    : { id: 'prompt-textarea', 'aria-label': translate('Chat with ChatGPT') }),
})

export function createEditor({ onEdit, onEnter }) {
  const host = document.createElement('div')
  function insertLineBreak({ tr }, dispatch) {
    dispatch(tr.replaceSelectionWith(schema.node('lineBreak')))
    return true
  }
  function handleEnter() {
    onEnter()
    return true
  }
  const plugins = [keymap({ Enter: handleEnter, 'Shift-Enter': insertLineBreak }), keymap(baseKeymap)]
  const createEditorState = (doc) => EditorState.create({ doc, plugins, selection: Selection.atEnd(doc) })
  let view

  function paste(text) {
    const paragraphs = createParagraphs(text, isNew ? [schema.mark('pasted')] : [])
    view.dispatch(view.state.tr.replaceSelection(new Slice(Fragment.from(paragraphs), 1, 1)))
  }

  function createView(doc) {
    view?.destroy()
    view = new EditorView(host, {
      state: createEditorState(doc),
      attributes: buildAttributes(),
      decorations: buildDecorations,
      editable: () => state.switches.editor !== 'read-only',
      handleDOMEvents: { beforeinput: handleBeforeInput },
      handlePaste(_view, { clipboardData }) {
        const text = clipboardData.getData('text/plain')
        if (text.length > MAX_PASTE_LENGTH) setState({ attachment: text, canSend: true })
        else paste(text)
        return true
      },
      dispatchTransaction(tr) {
        view.updateState(applyInsertionFault(view.state, view.state.apply(tr)))
        if (tr.docChanged) onEdit()
      },
    })
  }
  createView(createDoc({ text: '' }))

  return {
    host,
    paste,
    getContent: () => getDocContent(view.state.doc),
    getQuery: () => getMentionQuery(view.state),
    setContent(content) {
      view.updateState(createEditorState(createDoc(content)))
      onEdit()
    },
    /** Replaces the editor's DOM element. */
    insertMention(connector) {
      const { head } = view.state.selection
      createView(
        view.state.tr.replaceWith(head - getMentionQuery(view.state).length - 1, head, createPill(connector)).doc,
      )
      view.focus()
      onEdit()
    },
  }
}

/** The old page's fallback, which has no @ menu. */
export function createTextarea({ onEdit, onEnter }) {
  const host = Object.assign(document.createElement('textarea'), { name: 'prompt-textarea', oninput: onEdit })
  host.onkeydown = (event) => {
    if (event.key !== 'Enter' || event.shiftKey) return
    event.preventDefault()
    onEnter()
  }
  return {
    host,
    getContent: () => ({ text: host.value }),
    getQuery: () => undefined,
    setContent({ text }) {
      host.value = text
      onEdit()
    },
  }
}
