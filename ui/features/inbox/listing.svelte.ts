import { onDestroy } from 'svelte'
import type { ActionOutput } from '../../../plugins/contracts/index.ts'
import { syncSnapshot } from '../../core/service/snapshot-sync.ts'
import { act } from '../../core/service/transport.svelte.ts'
import { moveOrphanedReplies } from './stored-replies.ts'

const PAGE_SIZE = 20
const MAX_LIMIT = 200

/** The result of `inbox.list`, reloaded at each `inbox.changed`. Construct it during a component's initialization. */
export class InboxListing {
  sections = $state.raw<ActionOutput<'inbox.list'>>()
  errorMessage = $state<string>()
  #limit = $state(PAGE_SIZE)
  readonly canShowMore = $derived(this.#limit < MAX_LIMIT)

  readonly #sync = syncSnapshot({
    event: 'inbox.changed',
    topic: 'inbox',
    load: () => act('inbox.list', { limit: this.#limit }),
    onSnapshot: (sections) => {
      this.sections = sections
      moveOrphanedReplies(sections.needsOwner)
      this.errorMessage = undefined
    },
    onEvent: (): void => void this.reload(),
    onError: ({ message }) => void (this.errorMessage = message),
  })

  constructor() {
    onDestroy(() => this.#sync.stop())
  }

  reload = (): Promise<void> => this.#sync.reload()

  showMore = (): Promise<void> => {
    this.#limit = Math.min(this.#limit + PAGE_SIZE, MAX_LIMIT)
    return this.reload()
  }
}
