import { act } from '../service/transport.svelte.ts'
import { service } from '../service/status.svelte.ts'
import { slots } from '../slots/registry.svelte.ts'

/** Registers the plugins' UI modules as slot items. After a failure, the previous items stay. */
export async function loadModuleItems(): Promise<void> {
  try {
    const { modules } = service.mayProvide('ui-modules@1') ? await act('ui.modules', {}) : { modules: [] }
    // Assigning an equal list would remount every module.
    if (JSON.stringify(modules) === JSON.stringify(slots.moduleItems?.map(({ module }) => module))) return
    slots.moduleItems = modules.length > 0 ? modules.map((await import('./slot-item.ts')).createSlotItem) : []
  } catch {
    slots.moduleItems ??= []
  }
}
