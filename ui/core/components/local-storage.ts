// JSON access to `localStorage`. Storage may be blocked or full, so no function here throws.

const PREFIX = 'backchannel:'

export function readStored<T>(key: string): T | undefined {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key) ?? 'null') ?? undefined
  } catch {
    return undefined
  }
}

export function listStoredKeys(): string[] {
  try {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(PREFIX))
      .map((key) => key.slice(PREFIX.length))
  } catch {
    return []
  }
}

export function readStoredByPrefix<T>(keyPrefix: string): T[] {
  return listStoredKeys()
    .filter((key) => key.startsWith(keyPrefix))
    .map((key) => readStored<T>(key))
    .filter((value) => value !== undefined)
}

/** Calls `listener` with the key of each entry that another tab changes. */
export function onStoredChange(listener: (key: string) => void): void {
  addEventListener('storage', ({ key }) => {
    if (key?.startsWith(PREFIX)) listener(key.slice(PREFIX.length))
  })
}

/** A `value` of `undefined` removes the key. */
export function writeStored(key: string, value: unknown): void {
  try {
    if (value === undefined) localStorage.removeItem(PREFIX + key)
    else localStorage.setItem(PREFIX + key, JSON.stringify(value))
  } catch {
    // Storage is blocked or full. The caller's in-memory value is unaffected.
  }
}
