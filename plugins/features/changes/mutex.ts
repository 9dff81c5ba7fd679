export type KeyedMutex = <T>(key: string, work: () => Promise<T>) => Promise<T>

/** Runs the calls of each key one after another, in call order. */
export function createKeyedMutex(): KeyedMutex {
  const tails = new Map<string, Promise<unknown>>()
  return (key, work) => {
    const result = (tails.get(key) ?? Promise.resolve()).then(work)
    const tail: Promise<unknown> = result.catch(() => {}).then(() => tails.get(key) === tail && tails.delete(key))
    tails.set(key, tail)
    return result
  }
}
