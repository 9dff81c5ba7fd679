import type { ListedModule } from '../../../plugins/contracts/index.ts'
import { showDialog } from '../components/dialogs.ts'
import type { SlotItem } from '../slots/feature.ts'
import { importModule } from './imports.ts'
import ModulePage from './ModulePage.svelte'
import MountedModule from './MountedModule.svelte'

export function createSlotItem(module: ListedModule): SlotItem {
  const { name, slot, title, kind, url } = module
  const item = { slot, title, module, component: MountedModule }
  // Preloaded, so that the module is drawn in the same frame as its menu or entry. `MountedModule` reports a failure.
  if (slot === 'chatMenu' || slot === 'entry') importModule(url).catch(() => {})

  async function showModuleDialog(project?: string): Promise<boolean> {
    void showDialog(import('./ModuleDialog.svelte'), { module, project })
    return true
  }

  switch (slot) {
    case 'entry':
    case 'queueEntry':
    case 'inboxItem':
      return { ...item, key: kind }
    case 'settings':
      return { ...item, key: title }
    case 'page':
      return { ...item, key: `/plugins/${encodeURIComponent(name)}`, component: ModulePage }
    case 'fallbackPage':
      return { ...item, component: ModulePage }
    case 'newChatDialog':
      return { ...item, showDialog: showModuleDialog }
    default:
      return item
  }
}
