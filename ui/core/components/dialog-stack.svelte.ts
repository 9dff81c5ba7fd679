export interface OpenDialog {
  close: () => void
}

/** The open dialogs, outermost first. `Dialog.svelte` registers each one. */
class DialogStack {
  /** The reactive view of `#dialogs`, which is a plain field because a teardown reads state as it was before the change. */
  top = $state.raw<OpenDialog>()
  #dialogs: OpenDialog[] = []
  /** Incremented by `closeAll`, so that a dialog whose code is still loading does not open afterwards. */
  generation = 0

  /** Returns the function that unregisters `dialog`. */
  register(dialog: OpenDialog): () => void {
    this.#setDialogs([...this.#dialogs, dialog])
    return () => this.#unregister(dialog)
  }

  closeTop(): void {
    const dialog = this.#dialogs.at(-1)
    if (!dialog) return
    this.#unregister(dialog)
    dialog.close()
  }

  closeAll(): void {
    this.generation++
    while (this.#dialogs.length > 0) this.closeTop()
  }

  #unregister(dialog: OpenDialog): void {
    this.#setDialogs(this.#dialogs.filter((other) => other !== dialog))
  }

  #setDialogs(dialogs: OpenDialog[]): void {
    this.#dialogs = dialogs
    this.top = dialogs.at(-1)
  }
}

export const dialogStack = new DialogStack()
