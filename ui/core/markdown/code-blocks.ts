import { Check, Copy, createElement } from 'lucide'
import { copyText } from '../components/clipboard.ts'

/** Bounds the number of elements that highlighting adds. */
const MAX_HIGHLIGHTED_CHARACTERS = 20_000

function createCopyButton(text: string): HTMLElement {
  const button = Object.assign(document.createElement('button'), {
    className: 'icon',
    ariaLabel: 'Copy code',
    title: 'Copy code',
  })
  const setIcon = (icon: typeof Copy): void => button.replaceChildren(createElement(icon, { width: 14, height: 14 }))
  button.addEventListener('click', async () => {
    if (await copyText(text)) setIcon(Check)
    setTimeout(() => setIcon(Copy), 1500)
  })
  setIcon(Copy)
  return button
}

function enhanceCodeBlock(block: HTMLElement): void {
  const code = block.querySelector('code')!
  const { language } = block.dataset
  block.append(createCopyButton(code.textContent))
  // Highlighting would replace the marks of a search hit.
  if (!language || code.querySelector('mark') || code.textContent.length > MAX_HIGHLIGHTED_CHARACTERS) return
  // If the highlighter fails to load, the code stays as plain text.
  import('./highlight.ts').then(({ highlightCode }) => highlightCode(code, language)).catch(() => {})
}

/** Adds highlighting and a copy button to each code block in `root` once it is visible. Returns a cleanup function. */
export function enhanceCodeBlocks(root: HTMLElement): (() => void) | undefined {
  const blocks = root.querySelectorAll('.code')
  if (blocks.length === 0) return undefined
  const observer = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter(({ isIntersecting }) => isIntersecting)) {
      observer.unobserve(target)
      enhanceCodeBlock(target as HTMLElement)
    }
  })
  for (const block of blocks) observer.observe(block)
  return () => observer.disconnect()
}
