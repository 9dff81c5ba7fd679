/** Per-chat counter values that this client's own requests produced, kept until the matching event has had time to arrive. */
export class RecentCounters {
  readonly #entries = new Map<string, { value: number; expiresAt: number }>()
  private readonly ttlMs: number

  constructor(ttlMs: number) {
    this.ttlMs = ttlMs
  }

  setValue(chatId: string, value: number): void {
    this.#entries.set(chatId, { value, expiresAt: performance.now() + this.ttlMs })
  }

  /** The greater of `displayedValue` and the chat's unexpired value. */
  getLatest(chatId: string, displayedValue: number): number {
    const entry = this.#entries.get(chatId)
    return entry && performance.now() < entry.expiresAt ? Math.max(entry.value, displayedValue) : displayedValue
  }
}
