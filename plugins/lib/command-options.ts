/** Returns `[name, value]`, or no arguments if `value` is empty, `false` or `undefined`. */
export function buildOptionArgs(name: string, value: string | false | undefined): string[] {
  return value ? [name, value] : []
}
