import { findFileReferences, type FileReference } from './file-references.ts'

/** Bounds the elements added to a long log or listing. */
const MAX_LINKS_PER_MESSAGE = 500

type OpenFile = (reference: FileReference) => unknown

function createLink(text: string, openFile: () => unknown): HTMLElement {
  const link = Object.assign(document.createElement('a'), { className: 'file-link', role: 'link', tabIndex: 0 })
  link.append(text)
  link.addEventListener('click', openFile)
  link.addEventListener('keydown', ({ key }) => key === 'Enter' && openFile())
  return link
}

function addLinks(markdown: Element, openFile: OpenFile): void {
  if (markdown.closest('article.user') || !/[:L]\d/.test(markdown.textContent)) return
  const walker = document.createTreeWalker(markdown, NodeFilter.SHOW_TEXT)
  const textNodes: Text[] = []
  while (walker.nextNode()) textNodes.push(walker.currentNode as Text)
  let remainingCount = MAX_LINKS_PER_MESSAGE - markdown.querySelectorAll('.file-link').length
  for (const node of textNodes) {
    const { data: text, parentElement } = node
    if (parentElement!.closest('a')) continue
    const matches = findFileReferences(text, parentElement!.matches(':not(pre) > code')).slice(0, remainingCount)
    if (matches.length === 0) continue
    remainingCount -= matches.length
    const parts = matches.flatMap(({ path, line, start, end }, index) => [
      text.slice(matches[index - 1]?.end ?? 0, start),
      createLink(text.slice(start, end), () => openFile({ path, line })),
    ])
    node.replaceWith(...parts, text.slice(matches.at(-1)!.end))
  }
}

/** Turns each `path:line` in the agent's text in `transcript` into a link, now and as text arrives. Returns a cleanup function. */
export function linkFileReferences(transcript: Element, openFile: OpenFile): () => void {
  function addLinksIn(elements: Element[]): void {
    const markdownElements = elements.flatMap(
      (element) => element.closest('.markdown') ?? [...element.querySelectorAll('.markdown')],
    )
    for (const markdown of new Set(markdownElements)) addLinks(markdown, openFile)
    // Discards the records of the mutations above.
    observer.takeRecords()
  }
  const observer = new MutationObserver((records) =>
    addLinksIn(
      records.flatMap(
        ({ target, addedNodes }) =>
          (target as Element).closest('.markdown') ?? [...addedNodes].filter((node) => node instanceof Element),
      ),
    ),
  )
  observer.observe(transcript, { childList: true, subtree: true })
  addLinksIn([transcript])
  return () => observer.disconnect()
}
