import { readStored, writeStored } from '../components/local-storage.ts'
import { service } from '../service/status.svelte.ts'
import { chatList } from './list.svelte.ts'
import { groupIntoSections, type Grouping } from './sections.ts'

class SidebarState {
  #selectedGrouping = $state(readStored<Grouping>('grouping') ?? 'recent')
  readonly sections = $derived(groupIntoSections(chatList.chats ?? [], this.grouping))

  get grouping(): Grouping {
    return service.mayProvide('projects@2') ? this.#selectedGrouping : 'recent'
  }

  set grouping(grouping: Grouping) {
    this.#selectedGrouping = grouping
    writeStored('grouping', grouping)
  }
}

export const sidebar = new SidebarState()
