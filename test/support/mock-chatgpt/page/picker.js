import { applySelection, getEfforts, isFree, isLimited, isLocked, getSelection } from './choices.js'
import { renderButton, h } from './dom.js'
import { closeMenu, renderMenu, renderMenuItem, showMenuPanel, buildTriggerProps } from './menus.js'
import { setState, createClickRecorder, isNew, state } from './state.js'
import { translate } from './translations.js'

const MENU_NAME = 'p1'
const POSITION_ID = 'radix-_r_p2_'
const TOOLTIP_ID = 'radix-_r_p3_'
const LEVELS = { Instant: 'low', Medium: 'medium', High: 'high', 'Extra High': 'xhigh', Pro: 'medium' }

export function renderPickerTrigger() {
  if (!state.hasPicker) return
  if (isFree())
    return renderButton(
      {
        'aria-pressed': String(!!state.isThinkingEnabled),
        onclick: () => setState({ isThinkingEnabled: !state.isThinkingEnabled }),
      },
      translate('Think'),
    )
  const { effort } = getSelection()
  const props = buildTriggerProps(MENU_NAME, { onOpen: createClickRecorder('picker') })
  const label = [h('span', { class: 'sr-only' }, translate('Thinking effort')), h('span', {}, translate(effort))]
  if (state.switches.picker === 'oldest')
    return renderButton({ ...props, 'data-testid': 'model-switcher-dropdown-button' }, label)
  if (!isNew) return renderButton({ ...props, class: '__composer-pill', 'data-tone': 'neutral' }, label)
  const markerProps = {
    'aria-label': translate('Select ChatGPT model'),
    'data-composer-navigation-target': 'reasoning',
    'data-codex-intelligence-trigger': true,
    'data-selected-reasoning-effort': LEVELS[effort],
  }
  return renderButton({ ...props, ...markerProps }, label)
}

const buildLimitProps = (key) => ({
  'aria-describedby': state.hasTooltip === key && TOOLTIP_ID,
  onpointerenter: () => setState({ hasTooltip: key }),
  onpointerleave: () => setState({ hasTooltip: false }),
})

const renderRadioItem = (isChecked, props, ...lines) =>
  renderMenuItem({ role: 'menuitemradio', 'aria-checked': String(isChecked), ...props }, lines)

function renderModelRow({ name, subtitle, disabled }) {
  function onSelect() {
    applySelection({ model: name })
    showMenuPanel(undefined)
  }
  return renderRadioItem(
    name === state.model,
    { isDisabled: disabled, onSelect },
    h('div', {}, name),
    subtitle && h('div', { class: 'text-secondary' }, subtitle),
  )
}

/** Older rows mount only while their group is expanded, which lasts until the menu changes panel or closes. */
function renderModelRows() {
  const { current = [], older = [] } = Object.groupBy(state.switches.models, ({ isOlder }) =>
    isOlder ? 'older' : 'current',
  )
  const isExpanded = !!state.menu.isOlderExpanded
  const onSelect = () => setState({ menu: { ...state.menu, isOlderExpanded: !isExpanded } })
  return [
    current.map(renderModelRow),
    older.length > 0 && renderMenuItem({ 'aria-expanded': String(isExpanded), onSelect }, translate('Older models')),
    isExpanded && older.map(renderModelRow),
    renderPromotion(),
  ]
}

const renderPromotion = () => state.switches.pickerFault === 'covered' && h('div', { class: 'promotion' }, 'Try it now')

const renderEffortRows = () =>
  getEfforts().map((effort) =>
    renderRadioItem(
      effort === getSelection().effort,
      {
        isDisabled: isLocked(effort),
        onSelect() {
          applySelection({ effort })
          closeMenu()
        },
        ...(isLimited(effort) && buildLimitProps(effort)),
      },
      h('div', {}, translate(effort)),
    ),
  )

function renderSlider() {
  const { usageLimit, effortLabel } = state.switches
  if (usageLimit === 'slider-absent') return
  const effortNames = getEfforts()
  const { model, effort } = getSelection()
  const selectedIndex = effortNames.indexOf(effort)
  const isDisabled = usageLimit === 'slider-disabled'
  function onkeydown({ key }) {
    const nextEffort = effortNames[selectedIndex + { ArrowLeft: -1, ArrowRight: 1 }[key]]
    if (nextEffort && !isDisabled && !(key === 'ArrowRight' && isLocked(nextEffort)))
      applySelection({ effort: nextEffort })
  }
  const name = effortLabel === 'bare' ? translate(effort) : `${model.replace(/^GPT-/, '')} ${translate(effort)}`
  const range = { 'aria-valuemin': 0, 'aria-valuemax': effortNames.length - 1, 'aria-valuenow': selectedIndex }
  const renderTick = (candidate, index) =>
    h('span', {
      class: 'tick',
      'data-selected': String(index <= selectedIndex),
      'data-locked': isLocked(candidate) && 'true',
    })
  const describedBy = state.hasTooltip === 'slider' ? `${POSITION_ID} ${TOOLTIP_ID}` : POSITION_ID
  return [
    renderMenuItem(
      { isDisabled, onkeydown, ...(usageLimit && buildLimitProps('slider')), 'aria-describedby': describedBy },
      h(
        'div',
        { [isNew ? 'data-model-picker-power-slider' : 'data-model-reasoning-effort-slider']: true },
        effortNames.map(renderTick),
        h('span', { role: 'slider', class: 'tick', 'aria-hidden': 'true', ...range }),
      ),
    ),
    h(
      'span',
      { id: POSITION_ID, class: 'sr-only' },
      translate('{0}, {1} of {2}', name, selectedIndex + 1, effortNames.length),
    ),
  ]
}

/** The inactive panel keeps its size, so it looks visible to a tool that does not check `inert`. */
function renderNewLayout() {
  const view = state.menu.panel ?? 'simple'
  const renderPanel = (name, ...items) =>
    h('div', view === name ? {} : { inert: true, 'aria-hidden': 'true', class: 'faded' }, items)
  const onSelect = () => showMenuPanel(view === 'simple' ? 'advanced' : 'simple')
  return h(
    'div',
    { 'data-model-picker-view': view },
    renderMenuItem({ 'data-model-picker-view-toggle': 'true', onSelect }, state.model),
    renderPanel('simple', renderSlider()),
    renderPanel('advanced', renderModelRows()),
  )
}

function renderSubmenuItem(panel, value) {
  const onSelect = () => showMenuPanel(panel)
  const isOpen = state.menu.panel === panel
  const aria = {
    'aria-haspopup': 'menu',
    'aria-expanded': String(isOpen),
    'aria-controls': isOpen && `radix-_r_${panel}_menu`,
  }
  return renderMenuItem(
    { id: `radix-_r_${panel}_`, ...aria, onSelect },
    h('div', {}, translate(panel)),
    h('div', {}, value),
  )
}

function renderOldLayout() {
  const renderContent = (...items) => h('div', { 'data-testid': 'composer-intelligence-picker-content' }, items)
  const model = renderSubmenuItem('Model', state.model)
  if (['oldest', 'radios'].includes(state.switches.picker)) return renderContent(renderEffortRows(), model)
  if (state.menu.panel)
    return renderContent(null, null, model, renderSubmenuItem('Effort', translate(getSelection().effort)))
  return renderContent(
    renderSlider(),
    renderMenuItem({ onSelect: () => showMenuPanel('advanced') }, translate('Advanced')),
  )
}

export function renderPickerMenu() {
  if (state.menu?.name !== MENU_NAME || isFree()) return
  const { panel } = state.menu
  const renderRows = { Model: renderModelRows, Effort: renderEffortRows }[panel]
  const submenu = {
    role: 'menu',
    class: 'popover beside',
    id: `radix-_r_${panel}_menu`,
    'aria-labelledby': `radix-_r_${panel}_`,
  }
  return [
    renderMenu(MENU_NAME, {}, isNew ? renderNewLayout() : renderOldLayout()),
    renderRows && h('div', submenu, renderRows()),
    state.hasTooltip &&
      h(
        'div',
        { role: 'tooltip', id: TOOLTIP_ID, class: 'tip' },
        translate('Limit reached. Try again after Aug 16, 2026.'),
      ),
  ]
}
