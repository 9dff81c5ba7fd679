// Menus that behave like Radix: they open on pointerdown or a key, and stay mounted while closing.
import { h } from './dom.js'
import { setState, state } from './state.js'

const CLOSE_ANIMATION_MS = 150
let closeTimer

const getMenuId = (name) => `radix-_r_${name}_menu`
const getTriggerId = (name) => `radix-_r_${name}_`
export const isOpen = (name) => state.menu?.name === name && !state.menu.isClosing

/** A closing menu keeps the focus, and then returns it to its trigger. */
export function closeMenu() {
  if (!state.menu || state.menu.isClosing) return false
  const { name } = state.menu
  setState({ menu: { ...state.menu, isClosing: true }, hasTooltip: false })
  closeTimer = setTimeout(() => {
    const hadFocus = document.activeElement.closest('[role=menu]')
    setState({ menu: undefined })
    if (hadFocus) document.getElementById(getTriggerId(name))?.focus()
  }, CLOSE_ANIMATION_MS)
  return true
}

export const showMenuPanel = (panel) => setState({ menu: { ...state.menu, panel, isOlderExpanded: false } })

export function buildTriggerProps(name, { isLinked = true, onOpen } = {}) {
  function toggleMenu(event) {
    event.preventDefault()
    event.stopPropagation()
    if (isOpen(name)) return closeMenu()
    clearTimeout(closeTimer)
    onOpen?.()
    setState({ menu: { name } })
    document.getElementById(getMenuId(name)).focus()
  }
  return {
    id: getTriggerId(name),
    'aria-haspopup': 'menu',
    'aria-expanded': String(isOpen(name)),
    'aria-controls': isLinked && isOpen(name) && getMenuId(name),
    onpointerdown: toggleMenu,
    onkeydown: (event) => {
      if (['Enter', ' ', 'ArrowDown'].includes(event.key)) toggleMenu(event)
    },
  }
}

export const renderMenu = (name, { isLinked = true, ...props }, ...items) =>
  state.menu?.name === name &&
  h(
    'div',
    {
      role: 'menu',
      id: getMenuId(name),
      class: 'popover',
      tabindex: -1,
      'aria-labelledby': isLinked && getTriggerId(name),
      'data-state': isOpen(name) ? 'open' : 'closed',
      ...props,
    },
    items,
  )

export function renderMenuItem({ role = 'menuitem', isDisabled, onSelect, ...props }, ...children) {
  function selectItem() {
    if (!isDisabled) onSelect?.()
  }
  function onkeydown({ key }) {
    if (key === 'Enter' || key === ' ') selectItem()
  }
  return h(
    'div',
    { role, tabindex: -1, 'aria-disabled': !!isDisabled && 'true', onclick: selectItem, onkeydown, ...props },
    children,
  )
}
