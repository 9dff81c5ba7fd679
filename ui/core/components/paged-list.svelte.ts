/** A paginated list, newest first, whose items have sequence numbers from 1. */
export class PagedList<Item> {
  items = $state.raw<Item[]>()
  error = $state<string>()
  #requestCount = 0
  #latestReloadNumber = 0
  private readonly loadPage: (before?: number) => Promise<Item[]>
  private readonly getSeq: (item: Item) => number

  constructor(loadPage: (before?: number) => Promise<Item[]>, getSeq: (item: Item) => number) {
    this.loadPage = loadPage
    this.getSeq = getSeq
  }

  get #oldestSeq(): number {
    const oldestItem = this.items?.at(-1)
    return oldestItem ? this.getSeq(oldestItem) : 1
  }

  get hasOlder(): boolean {
    return this.#oldestSeq > 1
  }

  loadLatest = (): Promise<void> => this.#fetchPage(undefined, [])
  loadOlder = (): Promise<void> => this.#fetchPage(this.#oldestSeq, this.items ?? [])

  async #fetchPage(before: number | undefined, retainedItems: Item[]): Promise<void> {
    const requestNumber = ++this.#requestCount
    if (before === undefined) this.#latestReloadNumber = requestNumber
    try {
      const page = await this.loadPage(before)
      // An older page must not be appended to a list that has been reloaded since.
      if (requestNumber < this.#latestReloadNumber) return
      this.items = [...retainedItems, ...page]
      this.error = undefined
    } catch (error) {
      this.error = (error as Error).message
    }
  }
}
