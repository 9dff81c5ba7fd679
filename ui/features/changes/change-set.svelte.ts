import type { ChangeList, ChangeScope } from '../../../plugins/contracts/index.ts'
import type { ActionError } from '../../core/service/client.ts'
import { act } from '../../core/service/transport.svelte.ts'
import { OpenedFiles } from './opened-files.ts'

/**
 * The changed files as the owner sees them. A change on disk sets `isStale` and reloads nothing, so that an action at
 * `list.revision` applies only to what was on screen.
 */
export class ChangeSet {
  readonly chatId: string
  readonly openedFiles: OpenedFiles
  /** The selected scope. `list.scope` follows once it has loaded. */
  scope = $state<ChangeScope>('chat')
  list = $state.raw<ChangeList & { scope: ChangeScope }>()
  error = $state.raw<ActionError>()
  isLoading = $state(false)
  #latestRevision = $state<string>()
  #requestCount = 0

  constructor(chatId: string) {
    this.chatId = chatId
    this.openedFiles = new OpenedFiles(chatId)
  }

  get isStale(): boolean {
    return !!this.list && !this.isLoading && this.#latestRevision !== this.list.revision
  }

  /** Records the revision that the service has most recently reported. */
  reportRevision(revision: string): void {
    this.#latestRevision = revision
  }

  /** Loads what made the list stale. `uncommitted` would omit a new commit, so an empty list changes to `chat`. */
  showLatest(): Promise<void> {
    return this.load(this.list?.files.length === 0 ? 'chat' : this.scope)
  }

  /** Never rejects. The latest call wins. */
  async load(scope = this.scope): Promise<void> {
    const requestNumber = ++this.#requestCount
    this.scope = scope
    this.isLoading = true
    const result = await act('changes.list', { chatId: this.chatId, scope }).then(
      (list) => ({ list: { ...list, scope }, error: undefined }),
      (error: ActionError) => ({ list: undefined, error }),
    )
    if (requestNumber !== this.#requestCount) return
    this.list = result.list
    this.error = result.error
    this.#latestRevision = result.list?.revision
    this.isLoading = false
  }
}
