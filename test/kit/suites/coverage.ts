import type { Collection } from '../../../kernel/index.ts'
import type { KnownActions } from '../../../plugins/contracts/index.ts'

type Token = Pick<Collection<unknown>, 'id'>

export interface ServiceMembers extends Token {
  members: string[]
}

/** What a contract requires of its provider. Its suite must fail if any one of these does nothing. */
export interface ContractCoverage {
  /** Create each with `listMembers`. */
  services: ServiceMembers[]
  /** Every hook, query and event that the provider calls. */
  hooks?: Token[]
  /** The hooks and events of other contracts to which the provider must listen. */
  listensTo?: Token[]
  /** The collections whose items the provider must use. */
  collections?: Token[]
  /** The collections of other contracts to which the provider adds an item. Create each with `listMembers`. */
  items?: ServiceMembers[]
  tools?: string[]
  actions?: (keyof KnownActions)[]
}

/** It is a compile error if `members` lacks a member of the service or collection item, or has an unknown one. */
export const listMembers = <T>(
  { id }: Token & { types?: { service: T } | { item: T } },
  members: Record<keyof NoInfer<T>, true>,
): ServiceMembers => ({
  id,
  members: Object.keys(members),
})

/** Returns the name of each action in a contract's `specs`. */
export const listActions = <Specs extends Partial<KnownActions>>(specs: Specs): (keyof Specs)[] =>
  Object.keys(specs) as (keyof Specs)[]
