import type { Setting } from '../../../plugins/contracts/index.ts'

type Listing = { settings: Setting[] }

class SettingsStore {
  settings = $state.raw<Setting[]>()
  #lastRequest: Promise<unknown> = Promise.resolve()

  /** Runs `request` after the earlier ones, so that neither an older value nor an older listing replaces a newer one. */
  update(request: () => Promise<Listing | undefined>): Promise<void> {
    const result = this.#lastRequest.then(async () => {
      const listing = await request()
      if (listing) this.settings = listing.settings
    })
    this.#lastRequest = result.catch(() => {})
    return result
  }
}

export const settingsStore = new SettingsStore()
