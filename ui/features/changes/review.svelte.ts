import type { ReviewComment } from '../../../plugins/contracts/index.ts'
import { readStored, writeStored } from '../../core/components/local-storage.ts'
import { showErrorToast } from '../../core/components/toasts.svelte.ts'
import { onEvent } from '../../core/service/event-bus.ts'
import { act } from '../../core/service/transport.svelte.ts'

/** A chat's unsent comments, and the one that is being written. Construct it during a component's initialization. */
export class Review {
  readonly chatId: string
  comments = $state.raw<ReviewComment[]>([])
  #draft = $state.raw<ReviewComment>()
  readonly #draftKey: string

  constructor(chatId: string) {
    this.chatId = chatId
    this.#draftKey = `comment-draft:${chatId}`
    this.#draft = readStored(this.#draftKey)
    const loadComments = (): void =>
      void act('changes.listComments', { chatId }).then(this.#setComments, showErrorToast)
    // A draft that a reload interrupted becomes a comment.
    void this.saveDraft().catch(showErrorToast).then(loadComments)
    $effect(() => onEvent('changes.commentsChanged', this.#setComments, { topic: `chat:${chatId}` }))
    $effect(() => onEvent('reset', loadComments))
  }

  readonly #setComments = ({ comments }: { comments: ReviewComment[] }): void => void (this.comments = comments)

  get draft(): ReviewComment | undefined {
    return this.#draft
  }

  set draft(draft: ReviewComment | undefined) {
    this.#draft = draft
    writeStored(this.#draftKey, draft?.text.trim() ? draft : undefined)
  }

  /** Closes the draft, and saves it unless it is blank. If saving fails, it stays open. */
  async saveDraft(): Promise<void> {
    const { chatId, draft } = this
    if (draft?.text.trim()) this.#setComments(await act('changes.saveComment', { chatId, ...draft }))
    if (this.draft === draft) this.draft = undefined
  }

  async deleteComment(id: string): Promise<void> {
    this.#setComments(await act('changes.deleteComment', { chatId: this.chatId, id }))
    if (this.draft?.id === id) this.draft = undefined
  }
}
