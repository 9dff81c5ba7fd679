import type { RootContent } from 'hast'
import type { LanguageFn } from 'highlight.js'
import { createLowlight } from 'lowlight'
import { splitText } from './chunks.ts'
import './highlight.css'

/** The grammars take quadratic time on some input, so each call gets a bounded chunk. */
export const MAX_CHUNK_CHARACTERS = 4000
/** A chunk with a longer line, such as minified code, is left plain. */
export const MAX_LINE_CHARACTERS = 500

/** Grammar loaders, keyed by space-separated language aliases. */
const GRAMMARS: Record<string, () => Promise<{ default: LanguageFn }>> = {
  'bash sh shell zsh console': () => import('highlight.js/lib/languages/bash'),
  'c h cpp c++ cc hpp': () => import('highlight.js/lib/languages/cpp'),
  'csharp cs c#': () => import('highlight.js/lib/languages/csharp'),
  'css scss': () => import('highlight.js/lib/languages/css'),
  'diff patch': () => import('highlight.js/lib/languages/diff'),
  'go golang': () => import('highlight.js/lib/languages/go'),
  'html xml svg svelte vue': () => import('highlight.js/lib/languages/xml'),
  'ini toml': () => import('highlight.js/lib/languages/ini'),
  java: () => import('highlight.js/lib/languages/java'),
  'json jsonc': () => import('highlight.js/lib/languages/json'),
  'kotlin kt': () => import('highlight.js/lib/languages/kotlin'),
  php: () => import('highlight.js/lib/languages/php'),
  'python py': () => import('highlight.js/lib/languages/python'),
  'ruby rb': () => import('highlight.js/lib/languages/ruby'),
  'rust rs': () => import('highlight.js/lib/languages/rust'),
  sql: () => import('highlight.js/lib/languages/sql'),
  swift: () => import('highlight.js/lib/languages/swift'),
  'typescript ts tsx mts cts javascript js jsx mjs cjs': () => import('highlight.js/lib/languages/typescript'),
  'yaml yml': () => import('highlight.js/lib/languages/yaml'),
}

const lowlight = createLowlight()

function convertToDomNode(hastNode: RootContent): Node | string {
  if (hastNode.type !== 'element') return hastNode.type === 'text' ? hastNode.value : ''
  const span = document.createElement('span')
  span.className = (hastNode.properties.className as string[]).join(' ')
  span.append(...hastNode.children.map(convertToDomNode))
  return span
}

export type Highlighter = (chunk: string) => RootContent[]

/** Fetches the grammar of `language`, a name or a file extension. Resolves with `undefined` if there is none. */
export async function loadHighlighter(language: string): Promise<Highlighter | undefined> {
  const grammarKey = Object.keys(GRAMMARS).find((aliases) => aliases.split(' ').includes(language))
  if (!grammarKey) return undefined
  if (!lowlight.registered(grammarKey)) lowlight.register(grammarKey, (await GRAMMARS[grammarKey]!()).default)
  return (chunk) => lowlight.highlight(grammarKey, chunk).children
}

export async function highlightCode(code: HTMLElement, language: string): Promise<void> {
  const highlightChunk = await loadHighlighter(language)
  if (!highlightChunk) return
  const highlightedFragment = document.createDocumentFragment()
  // Each chunk gets a task of its own.
  for (const chunk of splitText(code.textContent, MAX_CHUNK_CHARACTERS)) {
    await new Promise((resolve) => setTimeout(resolve))
    if (!code.isConnected) return
    if (chunk.split('\n').some((line) => line.length > MAX_LINE_CHARACTERS)) highlightedFragment.append(chunk)
    else highlightedFragment.append(...highlightChunk(chunk).map(convertToDomNode))
  }
  code.replaceChildren(highlightedFragment)
}
