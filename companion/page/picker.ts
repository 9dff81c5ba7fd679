// Operates the model and effort picker in each of its layouts.
import type { ElementHandle } from 'playwright-core'
import type { BrowserModel } from '../../plugins/contracts/index.ts'
import { UnsentError } from '../errors.ts'
import { findModelRow, toId, isEquivalentEffort, toModelId } from './choices.ts'
import type { DomElement } from './dom.ts'
import { readCard } from './readers/card.ts'
import { readPicker } from './readers/picker.ts'
import type { PageSession } from './page-session.ts'

type Effort = BrowserModel['efforts'][number]
type ModelRow = ReturnType<typeof readPicker>['models'][number] & { id: string }

const toEffort = ({ id, title }: { id?: string; title: string }): Effort => ({ id: id ?? toId(title), title })
const createPickerError = (cause: string): UnsentError => new UnsentError('failed', `The model picker ${cause}.`)

/** Whether a usage limit disables `effortId` or, without one, the chosen effort. */
function isOverLimit({ slider, efforts, disabled }: ReturnType<typeof readPicker>, effortId?: string): boolean {
  if (slider) return slider.isDisabled
  if (efforts.length === 0) return !!disabled
  const limitedRows = efforts.filter(({ isDisabled, isLocked }) => isDisabled && !isLocked)
  return limitedRows.some((row) => (effortId ? toEffort(row).id === effortId : row.isSelected))
}

export const isAvailable = ({ isDisabled, isLocked }: ModelRow): boolean => !isDisabled && !isLocked

export function createPicker(pageSession: PageSession) {
  const { job, tab, readPage, readPageBatch, findElement, waitUntil, clickElement, timeouts } = pageSession
  const readPickerState = () => readPage(readPicker)

  async function openMenu(): Promise<void> {
    if (!(await readPickerState()).isOpen) await clickElement(findElement(readPicker, ({ trigger }) => trigger))
    if (!(await waitUntil(async () => (await readPickerState()).hasItems))) throw createPickerError('did not open')
  }

  const waitForChange = (previousState: object) =>
    waitUntil(async () => JSON.stringify(await readPickerState()) !== JSON.stringify(previousState), 500)

  /** Escape closes one menu level. With no menu it opens the stop dialog, and with a card it can deny the request. */
  async function closeMenu(): Promise<void> {
    for (let level = 0; level < 3; level++) {
      const { picker, card } = await readPageBatch({ picker: readPicker, card: readCard })
      if (!picker.isOpen) break
      if (card.count > 0) await (await findElement(readPicker, ({ trigger }) => trigger))?.click({ force: true })
      else await tab.page.keyboard.press('Escape')
      await waitForChange(picker)
    }
    await waitUntil(async () => !(await readPickerState()).isClosing)
  }

  async function withOpenMenu<T>(work: () => Promise<T>): Promise<T> {
    try {
      await openMenu()
      return await work()
    } finally {
      await closeMenu()
    }
  }

  /**
   * Focuses a menu item and presses Enter, since a popover can cover it. Returns whether there was an item.
   * Enter could approve a card or send a draft, so with a card showing or the focus elsewhere it clicks instead.
   */
  async function activateItem(pendingItem: Promise<ElementHandle | undefined>): Promise<boolean> {
    const item = await pendingItem
    if (!item) return false
    await item.focus()
    const hasCard = (await readPage(readCard)).count > 0
    const hasFocus = await item.evaluate((element) => (element as unknown as DomElement).matches(':focus'))
    if (hasCard || !hasFocus) return clickElement(pendingItem)
    job.signal.throwIfAborted()
    await tab.page.keyboard.press('Enter')
    void item.dispose().catch(() => {})
    return true
  }

  const readModelRows = async (): Promise<ModelRow[]> =>
    (await readPickerState()).models.map((row) => ({ ...row, id: toModelId(row.title) }))

  /** Returns the model rows. Expands "Older models" unless a row that is already listed satisfies `isTargetRow`. */
  async function showModels(isTargetRow: (row: ModelRow) => boolean): Promise<ModelRow[]> {
    for (let step = 0; step < 3; step++) {
      const previousState = await readPickerState()
      if (previousState.models.length > 0) break
      if (!(await activateItem(findElement(readPicker, (state) => state.modelListOpener)))) break
      await waitForChange(previousState)
    }
    const rows = await readModelRows()
    if (rows.some(isTargetRow) || !(await activateItem(findElement(readPicker, (state) => state.collapsedGroup))))
      return rows
    await waitUntil(async () => (await readPickerState()).models.length > rows.length, timeouts.control / 4)
    return readModelRows()
  }

  /** Throws if a usage limit is reached. A row locked by the account's plan does not count as a usage limit. */
  async function showEfforts(effortId?: string) {
    if ((await readPickerState()).models.length > 0) {
      const previousState = await readPickerState()
      if (await activateItem(findElement(readPicker, ({ viewToggle }) => viewToggle)))
        await waitForChange(previousState)
    }
    const pickerState = await readPickerState()
    const { slider, efforts } = pickerState
    if (isOverLimit(pickerState, effortId)) {
      await (await findElement(readPicker, (state) => state.disabled ?? state.slider?.handle))?.hover({ force: true })
      const tooltip = await waitUntil(async () => (await readPickerState()).tooltip, 1000)
      throw new UnsentError('needs_owner', `ChatGPT's usage limit is reached.${tooltip ? ` Details: ${tooltip}` : ''}`)
    }
    if (effortId && !slider && efforts.length === 0) {
      throw new UnsentError(
        'needs_owner',
        'The model picker shows no efforts, as it does when a usage limit is reached.',
      )
    }
    return { slider, efforts }
  }

  /** Moves by `step` until `isTargetEffort` holds. Returns false at the end of the range or before a locked tick. */
  async function moveSlider(step: -1 | 1, isTargetEffort: (effort: Effort) => boolean): Promise<boolean> {
    for (let { slider } = await readPickerState(); slider; { slider } = await readPickerState()) {
      if (isTargetEffort(toEffort(slider))) return true
      const nextPosition = slider.position + step
      if (nextPosition < 0 || nextPosition >= slider.count || slider.locks[nextPosition]) break
      const sliderItem = await findElement(readPicker, (state) => state.slider?.handle)
      await sliderItem?.press(step < 0 ? 'ArrowLeft' : 'ArrowRight')
      const previousTitle = slider.title
      async function isAnnounced(): Promise<boolean> {
        const currentSlider = (await readPickerState()).slider
        return currentSlider?.position === nextPosition && (currentSlider.title !== previousTitle || !previousTitle)
      }
      if (!(await waitUntil(isAnnounced))) throw createPickerError('did not move')
    }
    return false
  }

  function selectRow(kind: 'models' | 'efforts', title: string): Promise<boolean> {
    const pendingRow = findElement(
      readPicker,
      (state, query) => state[query.kind].find((row) => row.title === query.title)?.element,
      { kind, title },
    )
    return activateItem(pendingRow)
  }

  /** Moves the slider to the step with `effortId`, or else to an equivalent one. Returns whether there is either. */
  async function slideToEffort(effortId: string): Promise<boolean> {
    let hasEquivalent = false
    function isExact(effort: Effort): boolean {
      hasEquivalent ||= isEquivalentEffort(effort, effortId)
      return effort.id === effortId
    }
    if ((await moveSlider(1, isExact)) || (await moveSlider(-1, isExact))) return true
    return hasEquivalent && moveSlider(1, (effort) => isEquivalentEffort(effort, effortId))
  }

  return {
    listModels: () => withOpenMenu(() => showModels(() => false)),

    /** Read-only. `models` includes the selected row and any Default row, but may omit collapsed rows. */
    readSelection: () =>
      withOpenMenu(async () => {
        const pickerState = await readPickerState()
        const effort = pickerState.slider ?? pickerState.efforts.find(({ isSelected }) => isSelected)
        const models = await showModels(({ isSelected }) => isSelected)
        return { models, effortId: effort && toEffort(effort).id, isOverLimit: isOverLimit(pickerState) }
      }),

    assertWithinLimit: () => withOpenMenu(() => showEfforts()),

    /** Returns whether model `id` is available. Throws if the page does not apply the selection. */
    async setModel(id: string): Promise<boolean> {
      const row = await withOpenMenu(async () => {
        const row = findModelRow(await showModels((candidate) => candidate.id === id), id)
        if (!row || !isAvailable(row)) return undefined
        if (!row.isSelected) await selectRow('models', row.title)
        return row
      })
      if (!row || row.isSelected) return !!row
      const rowsAfter = await withOpenMenu(() => showModels(({ isSelected }) => isSelected))
      if (rowsAfter.some((candidate) => candidate.id === row.id && candidate.isSelected)) return true
      throw createPickerError(`did not select ${row.title}`)
    },

    async setEffort(id: string): Promise<boolean> {
      const findRow = (rows: ReturnType<typeof readPicker>['efforts']) =>
        rows.find((row) => toEffort(row).id === id) ?? rows.find((row) => isEquivalentEffort(toEffort(row), id))
      const state = await withOpenMenu(async () => {
        const { slider, efforts } = await showEfforts(id)
        if (slider) return (await slideToEffort(id)) ? 'selected' : 'missing'
        const row = findRow(efforts.filter(({ isLocked }) => !isLocked))
        if (!row || row.isSelected) return row ? 'selected' : 'missing'
        await selectRow('efforts', row.title)
        return 'clicked'
      })
      if (state !== 'clicked') return state === 'selected'
      const { efforts } = await withOpenMenu(() => showEfforts(id))
      if (findRow(efforts.filter(({ isSelected }) => isSelected))) return true
      throw createPickerError(`did not select ${id}`)
    },

    /** Returns the selected model's unlocked efforts and the previously selected one. Moves the slider. */
    listEfforts: () =>
      withOpenMenu(async () => {
        const { slider, efforts } = await showEfforts()
        const unlockedEfforts = efforts.filter(({ isLocked }) => !isLocked).map(toEffort)
        if (slider) {
          await moveSlider(-1, () => false)
          await moveSlider(1, (effort) => {
            unlockedEfforts.push(effort)
            return false
          })
        }
        const selectedControl = slider ?? efforts.find(({ isSelected }) => isSelected)
        return { efforts: unlockedEfforts, selected: selectedControl && toEffort(selectedControl) }
      }),
  }
}
