// The one open request of a terminal's `hook --wait`.

/** After `reconnect`, the hook waits for the next start of the service. After `retry`, its request is handled again. */
export type WaitResponse = { action: 'wake'; prompt: string } | { action: 'exit' | 'reconnect' | 'retry' }

export class WaitingHook {
  /** False until the first request. It stays false if the agent's settings lack `hook --wait`. */
  isInstalled = false
  #request?: PromiseWithResolvers<WaitResponse>

  get isWaiting(): boolean {
    return this.#request !== undefined
  }

  /** Replaces the previous request. Resolves with `undefined` if `signal` aborts first. */
  wait(signal: AbortSignal): Promise<WaitResponse | undefined> {
    if (signal.aborted) return Promise.resolve(undefined)
    this.respond({ action: 'exit' })
    const request = Promise.withResolvers<WaitResponse>()
    this.#request = request
    this.isInstalled = true
    return new Promise((resolve) => {
      void request.promise.then(resolve)
      signal.addEventListener('abort', () => {
        if (this.#request === request) this.#request = undefined
        resolve(undefined)
      })
    })
  }

  respond(response: WaitResponse): void {
    this.#request?.resolve(response)
    this.#request = undefined
  }
}
