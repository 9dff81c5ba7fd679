import type { SlashCommand } from '../../../plugins/contracts/index.ts'

/**
 * Returns the commands that complete `text`: the exact match, then prefix matches, then substring matches.
 * Returns none unless `text` is a slash and the start of one word.
 */
export function findCompletions(text: string, commands: SlashCommand[]): SlashCommand[] {
  const query = /^\/([^\s/]*)$/.exec(text)?.[1]?.toLowerCase()
  if (query === undefined) return []
  const getRank = ({ name }: SlashCommand): number =>
    [name.toLowerCase() === query, name.toLowerCase().startsWith(query), true].indexOf(true)
  return commands.filter(({ name }) => name.toLowerCase().includes(query)).sort((a, b) => getRank(a) - getRank(b))
}
