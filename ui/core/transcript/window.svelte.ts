import type { ChatChange, Message } from '../../../plugins/contracts/index.ts'

const PAGE_SIZE = 50
const MAX_WINDOW_SIZE = 150

type LoadPage = (before: number, limit: number) => Promise<{ messages: Message[] }>

/** A bounded, contiguous range of a transcript. */
export class MessageWindow {
  messages = $state.raw<Message[]>([])
  /** Whether the view is scrolled to the end, so that the window advances with new messages. */
  isFollowing = $state(true)
  #endSeq = $state(0)
  #pendingRequest?: ReturnType<LoadPage>
  /** Changes received during a page request, which its response may not include. */
  #bufferedChanges: Pick<ChatChange, 'messages' | 'receipts'>[] = []
  private readonly loadPage: LoadPage

  constructor(loadPage: LoadPage) {
    this.loadPage = loadPage
  }

  get firstSeq(): number {
    return this.messages[0]?.seq ?? 1
  }

  get lastSeq(): number {
    return this.messages.at(-1)?.seq ?? 0
  }

  get hasOlder(): boolean {
    return this.firstSeq > 1
  }

  get hasNewer(): boolean {
    return this.lastSeq < this.#endSeq
  }

  /** Replaces the window with `latest` if `isFollowing`, and otherwise reloads the current range. */
  async reset(latest: Message[]): Promise<void> {
    this.#endSeq = latest.at(-1)?.seq ?? 0
    if (this.isFollowing) this.messages = latest
    else await this.#fetchPage(this.lastSeq + 1, this.messages.length, (page) => page)
  }

  append(entries: Message[]): void {
    if (this.#pendingRequest) this.#bufferedChanges.push({ messages: entries, receipts: [] })
    this.#endSeq = Math.max(this.#endSeq, entries.at(-1)?.seq ?? 0)
    const newEntries = entries.filter(({ seq }) => seq > this.lastSeq)
    if (newEntries[0]?.seq !== this.lastSeq + 1) return
    const combinedMessages = [...this.messages, ...newEntries]
    this.messages = this.isFollowing
      ? combinedMessages.slice(-MAX_WINDOW_SIZE)
      : combinedMessages.slice(0, MAX_WINDOW_SIZE)
  }

  setReceipts(changes: ChatChange['receipts']): void {
    if (changes.length === 0) return
    if (this.#pendingRequest) this.#bufferedChanges.push({ messages: [], receipts: changes })
    const receipts = new Map(changes)
    this.messages = this.messages.map((message) =>
      receipts.has(message.seq) ? { ...message, receipt: receipts.get(message.seq) } : message,
    )
  }

  loadOlder(): Promise<void> {
    return this.#fetchPage(this.firstSeq, PAGE_SIZE, (page) =>
      page.at(-1)?.seq === this.firstSeq - 1 ? [...page, ...this.messages].slice(0, MAX_WINDOW_SIZE) : this.messages,
    )
  }

  loadNewer(): Promise<void> {
    return this.#fetchPage(this.lastSeq + PAGE_SIZE + 1, PAGE_SIZE, (page) => {
      const retainedMessages = this.messages.filter(({ seq }) => seq < page[0]!.seq)
      // A page of large messages is truncated, and may then not be contiguous with the window.
      return retainedMessages.at(-1)?.seq === page[0]!.seq - 1
        ? [...retainedMessages, ...page].slice(-MAX_WINDOW_SIZE)
        : page
    })
  }

  async loadAround(seq: number): Promise<void> {
    this.isFollowing = false
    const containsSeq = (messages: Message[]): boolean => messages.some((message) => message.seq === seq)
    // A page of large messages may be truncated before it reaches `seq`, so retry with no offset.
    for (const offset of [PAGE_SIZE / 2, 0])
      if (!containsSeq(this.messages)) await this.#fetchPage(seq + offset + 1, PAGE_SIZE, (page) => page, true)
  }

  async loadLatest(): Promise<void> {
    if (this.hasNewer) await this.#fetchPage(Number.MAX_SAFE_INTEGER, PAGE_SIZE, (page) => page, true)
    this.isFollowing = true
  }

  /** Allows one pending request. With `isJump`, the request supersedes the pending one. */
  async #fetchPage(
    before: number,
    limit: number,
    merge: (page: Message[]) => Message[],
    isJump = false,
  ): Promise<void> {
    if (this.#pendingRequest && !isJump) return
    const request = this.loadPage(before, limit)
    this.#pendingRequest = request
    // The banner reports an outage, and the next scroll event retries.
    const page = await request.catch(() => undefined)
    if (this.#pendingRequest !== request) return
    this.#pendingRequest = undefined
    if (page?.messages.length) this.messages = merge(page.messages)
    const bufferedChanges = this.#bufferedChanges.splice(0)
    this.append(bufferedChanges.flatMap(({ messages }) => messages))
    this.setReceipts(bufferedChanges.flatMap(({ receipts }) => receipts))
  }
}
