import { SvelteMap } from 'svelte/reactivity'
import type { ListedFile } from '../../../plugins/contracts/index.ts'
import { readStored, writeStored } from '../../core/components/local-storage.ts'

const MAX_STORED_FILES = 500

/** The version of each file that the owner last opened in this browser. */
export class OpenedFiles {
  readonly #storageKey: string
  readonly #contentIds: SvelteMap<string, string>

  constructor(chatId: string) {
    this.#storageKey = `opened-files:${chatId}`
    this.#contentIds = new SvelteMap(readStored<[string, string][]>(this.#storageKey))
  }

  addFile({ path, contentId = '' }: ListedFile): void {
    this.#contentIds.delete(path)
    this.#contentIds.set(path, contentId)
    writeStored(this.#storageKey, [...this.#contentIds].slice(-MAX_STORED_FILES))
  }

  /** `false` for a file that was never opened. */
  hasChanged({ path, contentId = '' }: ListedFile): boolean {
    return (this.#contentIds.get(path) ?? contentId) !== contentId
  }
}
