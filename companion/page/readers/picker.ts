import type { DomElement } from '../dom.ts'
import type { DomHelpers } from '../dom-helpers.ts'

export function readPicker({
  window,
  selectors,
  queryNamed,
  queryVisible,
  isInside,
  isEnabled,
  getLines,
  normalizeText,
  equalsPhrase,
  startsWithPhrase,
}: DomHelpers) {
  const trigger = queryNamed('picker').find((candidate) => !isInside(candidate, 'turn'))
  // A closing menu and the inactive panel both remain in the DOM.
  const isOpen = trigger?.getAttribute('aria-expanded') === 'true'
  const isActive = (element: DomElement) =>
    isOpen && !element.closest('[aria-hidden=true], [role=menu][data-state=closed]')
  const items = queryVisible('[role=menu] [role^=menuitem]').filter(isActive)

  const EFFORT_IDS = ['low', 'light', 'medium', 'high', 'xhigh', 'max', 'maximum', 'ultra'] as const
  const findEffortId = (name: string) => EFFORT_IDS.find((id) => equalsPhrase(name, id))
  /** Slider positions differ by model, so an effort is identified by its accessible description. */
  function parseEffort(label: string) {
    // In "5.6 Sol Pro, 5 of 5" and "高、3件中3件目。", the effort follows the model name and precedes the comma.
    const name = normalizeText(label)
      .split(/[,、]/)[0]!
      .replace(/^.*(?:\d\S*|\)) /, '')
    const title = [name, name.replace(/^\S+ /, '')].find(findEffortId) ?? name
    return { title, id: findEffortId(title) }
  }
  const parseRow = (element: DomElement) => ({
    element,
    title: getLines(element)[0] ?? '',
    isDefault: startsWithPhrase(getLines(element)[0] ?? '', 'defaultModel'),
    isLatest: equalsPhrase(getLines(element)[0] ?? '', 'latestModel'),
    isSelected: element.getAttribute('aria-checked') === 'true',
    isLocked: element.matches(selectors.locked),
    isDisabled: !isEnabled(element),
  })
  const rows = items.filter((item) => item.matches('[role=menuitemradio]')).map(parseRow)
  const knownEffortRows = rows
    .filter(({ title }) => equalsPhrase(title, 'medium') || equalsPhrase(title, 'high'))
    .map(({ element }) => element)
  const isEffort = ({ element }: { element: DomElement }) =>
    !!isInside(element, 'effortList') ||
    knownEffortRows.some((effortRow) => effortRow.parentElement === element.parentElement)
  const isNumbered = ({ title }: { title: string }) => /\d/.test(title)

  const track = queryNamed('slider').find((candidate) => isActive(candidate.parentElement!))
  const thumb = track?.querySelector('[role=slider]')
  const sliderItem = track?.closest('[role=menuitem]')
  const getAriaValue = (name: string) => Number(thumb?.getAttribute(`aria-value${name}`))
  const descriptionId = (sliderItem?.getAttribute('aria-describedby') ?? '').split(' ')[0]!
  const position = getAriaValue('now') - getAriaValue('min')
  const count = getAriaValue('max') - getAriaValue('min') + 1

  const collapsedItems = items.filter((item) => item.getAttribute('aria-expanded') !== 'true' && isEnabled(item))
  const models = rows.filter((row) => isNumbered(row) || !isEffort(row))
  const modelMenu = models[0]?.element.closest('[role=menu]')
  return {
    trigger,
    isOpen,
    hasItems: items.length > 0,
    isClosing: !isOpen && queryVisible('[role=menu]').length > 0,
    models,
    /** The "Older models" item, matched by structure so that it is found in any language. */
    collapsedGroup: collapsedItems.find(
      (item) =>
        item.matches('[role=menuitem][aria-expanded=false]') &&
        !item.matches(selectors.pickerViewToggle) &&
        item.closest('[role=menu]') === modelMenu,
    ),
    efforts: rows
      .filter((row) => !isNumbered(row) && isEffort(row))
      .map((row) => ({ ...row, id: parseEffort(row.title).id })),
    slider: sliderItem &&
      thumb && {
        handle: sliderItem,
        ...parseEffort(window.document.getElementById(descriptionId)?.textContent ?? ''),
        position,
        count,
        locks: [...track!.querySelectorAll(selectors.sliderTick)].map((tick) => tick.matches(selectors.locked)),
        isDisabled: !isEnabled(sliderItem) || !isEnabled(thumb) || !isEnabled(track!),
      },
    /** The next item to activate to reach the model list. With two submenus, the model submenu comes first. */
    modelListOpener:
      queryNamed('pickerViewToggle').find(isActive) ??
      collapsedItems.find((item) => item.matches('[aria-haspopup]')) ??
      collapsedItems.find((item) => startsWithPhrase(item.innerText, 'advanced')),
    viewToggle: queryNamed('pickerViewToggle').find(isActive),
    disabled: items.find(
      (item) => !isEnabled(item) && !item.matches(selectors.locked) && !/\d/.test(getLines(item)[0] ?? ''),
    ),
    tooltip: queryVisible('[role=tooltip]').map((tip) => normalizeText(tip.textContent))[0],
  }
}
