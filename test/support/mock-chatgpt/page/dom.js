// A small keyed renderer. Elements persist across renders, as they do in React.
const SVG_TAGS = new Set(['svg', 'path', 'use'])
const renderedState = new WeakMap()

export const h = (tag, props, ...children) => ({ tag, props: props ?? {}, children })

export const renderIcon = (pathData = 'M3 3h14v14H3z') =>
  h('svg', { width: 16, height: 16, viewBox: '0 0 20 20', 'aria-hidden': 'true' }, h('path', { d: pathData }))
export const renderButton = (props, ...children) => h('button', { type: 'button', ...props }, ...children)

/** Keys default to the child's index, so that a conditional child does not shift its siblings. */
function flattenChildren(children, prefix = '') {
  return children.flatMap((child, index) => {
    if (Array.isArray(child)) return flattenChildren(child, `${prefix}${index}.`)
    if (!child) return []
    return [[child instanceof Node ? child : `${prefix}${child.props?.key ?? index}:${child.tag}`, child]]
  })
}

function createNode(child) {
  if (child instanceof Node) return child
  if (!child.tag) return document.createTextNode('')
  if (SVG_TAGS.has(child.tag)) return document.createElementNS('http://www.w3.org/2000/svg', child.tag)
  return document.createElement(child.tag)
}

function updateNode(node, child) {
  if (child instanceof Node) return
  if (!child.tag) {
    if (node.data !== child) node.data = child
    return
  }
  const previousProps = renderedState.get(node)?.props ?? {}
  for (const name of Object.keys({ ...previousProps, ...child.props })) {
    const value = child.props[name]
    if (name === 'key' || value === previousProps[name]) continue
    if (name.startsWith('on')) node[name] = value
    else if (value === undefined || value === false) node.removeAttribute(name)
    else node.setAttribute(name, value === true ? '' : value)
  }
  renderChildren(node, child.children, child.props)
}

export function renderChildren(parent, children, props) {
  const previousNodes = renderedState.get(parent)?.nodes ?? new Map()
  const nextChildren = new Map(flattenChildren(children))
  const nodes = new Map([...nextChildren].map(([key, child]) => [key, previousNodes.get(key) ?? createNode(child)]))
  renderedState.set(parent, { nodes, props })
  for (const [key, node] of previousNodes) if (!nextChildren.has(key)) node.remove()
  let nextNode = parent.firstChild
  for (const [key, node] of nodes) {
    updateNode(node, nextChildren.get(key))
    if (node === nextNode) nextNode = nextNode.nextSibling
    else parent.insertBefore(node, nextNode)
  }
}
