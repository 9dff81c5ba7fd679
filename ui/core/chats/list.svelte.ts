import { SvelteSet } from 'svelte/reactivity'
import type { ChatSection, ChatSummary } from '../../../plugins/contracts/index.ts'
import { syncSnapshot, type SnapshotSync } from '../service/snapshot-sync.ts'
import { act } from '../service/transport.svelte.ts'
import { onEvent } from '../service/event-bus.ts'
import { getSection } from './sections.ts'

export const PAGE_SIZE = 40
const UNLIMITED = Number.MAX_SAFE_INTEGER
const INITIAL_LIMITS: Record<ChatSection, number> = { pinned: PAGE_SIZE, recent: PAGE_SIZE, archived: PAGE_SIZE }

const compareChats = (a: ChatSummary, b: ChatSummary): number =>
  Number(b.pinned) - Number(a.pinned) || b.updatedAt - a.updatedAt

class ChatList {
  /** Pinned, then the most recent first. Undefined until loaded, and only the loaded pages of each section. */
  chats = $state.raw<ChatSummary[]>()
  sectionsWithMore = $state.raw<ChatSection[]>([])
  /** The ids of the chats, loaded or not, that are unread or need the owner. */
  readonly attentionChatIds = new SvelteSet<string>()
  readonly hasSeveralChats = $derived((this.chats?.length ?? 0) > 1)
  #limits = INITIAL_LIMITS
  #sync?: SnapshotSync

  startSync(): SnapshotSync {
    onEvent('chat.deleted', ({ chatId }) => this.removeChat(chatId))
    this.#sync = syncSnapshot({
      event: 'chat.summaryChanged',
      load: () => act('chat.list', { sectionLimits: this.#limits }),
      onSnapshot: ({ chats, sectionsWithMore = [], calling: attentionChatIds }) => {
        this.chats = chats.toSorted(compareChats)
        this.sectionsWithMore = sectionsWithMore
        this.attentionChatIds.clear()
        for (const id of attentionChatIds) this.attentionChatIds.add(id)
      },
      onEvent: ({ chat }) => this.#upsertChat(chat),
    })
    return this.#sync
  }

  removeChat(chatId: string): void {
    this.chats = this.chats?.filter(({ id }) => id !== chatId)
    this.attentionChatIds.delete(chatId)
    this.#refillEmptySections()
  }

  /** Loads at least `count` chats of `section`. */
  loadSection(section: ChatSection, count = UNLIMITED): void {
    if (!this.sectionsWithMore.includes(section)) return
    const isBeingLoaded = count === UNLIMITED && this.#limits[section] === UNLIMITED
    if (isBeingLoaded) return
    this.#limits = { ...this.#limits, [section]: Math.max(count, this.#limits[section]) }
    void this.#sync?.reload()
  }

  loadAll(): void {
    if (this.sectionsWithMore.every((section) => this.#limits[section] === UNLIMITED)) return
    this.#limits = { pinned: UNLIMITED, recent: UNLIMITED, archived: UNLIMITED }
    void this.#sync?.reload()
  }

  #upsertChat(chat: ChatSummary): void {
    const loadedChats = this.chats ?? []
    const index = loadedChats.findIndex(({ id }) => id === chat.id)
    this.chats = (index < 0 ? [chat, ...loadedChats] : loadedChats.with(index, chat)).sort(compareChats)
    const needsAttention = (chat.unread || chat.needsOwner) && !chat.archived
    if (needsAttention) this.attentionChatIds.add(chat.id)
    else this.attentionChatIds.delete(chat.id)
    if (index >= 0 && getSection(loadedChats[index]!) !== getSection(chat)) this.#refillEmptySections()
  }

  /** A section without a loaded chat is not rendered, so it has no "Show more" button. */
  #refillEmptySections(): void {
    const isEmpty = (section: ChatSection): boolean => !this.chats?.some((chat) => getSection(chat) === section)
    if (this.sectionsWithMore.some(isEmpty)) void this.#sync?.reload()
  }
}

export const chatList = new ChatList()
