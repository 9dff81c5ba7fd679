import type { UiSlot } from '../../../plugins/contracts/index.ts'
import { service } from '../service/status.svelte.ts'
import type { Feature, SlotItem } from './feature.ts'

/** Slots that show only their last item, so that a module replaces a bundled feature. */
const EXCLUSIVE_SLOTS = new Set<UiSlot>(['entry', 'newChatDialog', 'fallbackPage'])

/** The items of every slot: those of the bundled features, then those of the plugins' UI modules. */
class SlotRegistry {
  features = $state.raw<Feature[]>([])
  /** Undefined until the list of modules has loaded. */
  moduleItems = $state.raw<SlotItem[]>()

  readonly #itemsBySlot = $derived.by(() => {
    const featureItems = this.features.flatMap<SlotItem>(({ role, items }) =>
      items.filter(({ isUnconditional }) => isUnconditional || service.mayProvide(role)),
    )
    return Map.groupBy([...featureItems, ...(this.moduleItems ?? [])], ({ slot }) => slot)
  })

  /** Returns the items of `slot`, filtered by `key` if it is given. */
  listItems(slot: UiSlot, key?: string): SlotItem[] {
    const items = this.#itemsBySlot.get(slot)?.filter((item) => key === undefined || item.key === key) ?? []
    return EXCLUSIVE_SLOTS.has(slot) ? items.slice(-1) : items
  }
}

export const slots = new SlotRegistry()
