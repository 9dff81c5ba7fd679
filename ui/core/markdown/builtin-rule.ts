import type { Ruler } from 'markdown-it'

/** Returns markdown-it's own rule `name`, for a replacement to call. `Ruler` exposes only the enabled rules, by position. */
export function getBuiltinRule<Args extends unknown[], Result>(
  ruler: Ruler<Args, Result>,
  name: string,
): (...args: Args) => Result {
  ruler.disable(name)
  const otherRules = ruler.getRules('')
  ruler.enable(name)
  return ruler.getRules('').find((rule) => !otherRules.includes(rule))!
}
