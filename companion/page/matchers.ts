import type { CompanionSettings } from '../../plugins/contracts/index.ts'
import { UnsentError } from '../errors.ts'
import { PHRASES, SELECTORS, type PhraseName, type SelectorName } from './selectors.ts'

export interface Matchers {
  selectors: Record<SelectorName, string>
  phrases: Record<PhraseName, string[]>
}

function assertKnownNames(key: string, configured: object, builtIn: object): void {
  const unknownName = Object.keys(configured).find((name) => !Object.hasOwn(builtIn, name))
  if (unknownName === undefined) return
  const names = Object.keys(builtIn).join(', ')
  throw new UnsentError(
    'needs_owner',
    `agentChat.automation.browser.${key}.${unknownName}: unknown name; known: ${names}`,
  )
}

/** Merges the built-in selectors and phrases with those in the config file. */
export function buildMatchers({ selectors, phrases }: Pick<CompanionSettings, 'selectors' | 'phrases'>): Matchers {
  assertKnownNames('selectors', selectors, SELECTORS)
  assertKnownNames('phrases', phrases, PHRASES)
  const mapEntries = <Value>(table: Record<string, string[]>, getValue: (name: string, defaults: string[]) => Value) =>
    Object.fromEntries(Object.entries(table).map(([name, defaults]) => [name, getValue(name, defaults)]))
  return {
    selectors: mapEntries(SELECTORS, (name, defaults) => selectors[name] ?? defaults.join(', ')),
    phrases: mapEntries(PHRASES, (name, defaults) => [...defaults, ...(phrases[name] ?? [])]),
  } as Matchers
}
