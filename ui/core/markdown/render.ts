// Creates elements from a tree. No text is ever parsed as HTML, so nothing in a message can run or load.
import type { TreeNode } from './tree.ts'

export function createDomNode(node: TreeNode): Node | string {
  if (typeof node === 'string') return node
  const element = document.createElement(node.tag)
  for (const [name, value] of Object.entries(node.attributes)) element.setAttribute(name, value)
  // The content security policy forbids a `style` attribute.
  if (node.tag === 'ol') element.style.setProperty('--digits', node.attributes['data-digits']!)
  for (const child of node.children) element.append(createDomNode(child))
  return element
}
