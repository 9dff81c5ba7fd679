// Tokens match by their versioned id, never by identity, so a second copy of this package still matches.
// The `types` fields exist only for type inference. The other fields are shared with those copies: do not rename them.

export type TokenId = `${string}@${number}`

export interface Service<T> {
  readonly id: TokenId
  readonly optional?: true
  readonly types?: { service: T }
}

export interface Hook<Payload, Result = void> {
  readonly id: TokenId
  readonly stopsAtAnswer: boolean
  readonly types?: { payload: Payload; answer: Result }
}

export interface Event<Payload> {
  readonly id: TokenId
  readonly isEvent: true
  readonly types?: { payload: Payload }
}

export interface Collection<Item> {
  readonly id: TokenId
  /** The field that identifies an item. Its value must be unique in the collection. */
  readonly key?: string
  /** Returns a validation error for `item`, if any. It fails the contributing plugin rather than the consumer. */
  validateItem?(item: Item): string | false | undefined
  readonly types?: { item: Item }
}

/** Creates a token for a service, which has one provider. */
export const service = <T>(id: TokenId): Service<T> => ({ id })

/** Marks a dependency as optional: it resolves to `undefined` if no plugin provides `token`. */
export const optional = <T>(token: Service<T>): Service<T | undefined> => ({ id: token.id, optional: true })

/** Listeners run synchronously, in start order, and an exception propagates to the caller. */
export const hook = <Payload>(id: TokenId): Hook<Payload> => ({ id, stopsAtAnswer: false })

/** Listeners run after the caller's transaction, if any, commits. They may be async, and an error is only logged. */
export const event = <Payload>(id: TokenId): Event<Payload> => ({ id, isEvent: true })

/** A hook that stops at the first listener whose result is not `undefined`. */
export const query = <Payload, Result>(id: TokenId): Hook<Payload, Result | undefined> => ({ id, stopsAtAnswer: true })

/** A list to which any plugin may add. */
export const collection = <Item>(
  id: TokenId,
  key?: keyof Item & string,
  validateItem?: Collection<Item>['validateItem'],
): Collection<Item> => ({ id, key, validateItem })

/** For a collection's `validateItem`: returns an error message for the first field whose `typeof` differs from `types`. */
export function findInvalidField<Item>(
  item: Item,
  types: { [Field in keyof Item]?: 'string' | 'object' | 'function' },
): string | undefined {
  for (const [field, expectedType] of Object.entries(types)) {
    if (typeof item?.[field as keyof Item] === expectedType) continue
    return `${field} must be ${expectedType === 'object' ? 'an' : 'a'} ${String(expectedType)}`
  }
  return undefined
}
