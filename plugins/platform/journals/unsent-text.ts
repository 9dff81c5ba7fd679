/**
 * The lines of `savedText` that are not in `sentText`, which holds what earlier saves of the same copy sent. A line
 * counts once for each occurrence, so one that the owner types again is sent again.
 */
export function getUnsentText(sentText: string | undefined, savedText: string): string {
  const sentCounts = new Map<string, number>()
  for (const line of sentText?.split('\n') ?? []) {
    const key = line.trimEnd()
    if (key) sentCounts.set(key, (sentCounts.get(key) ?? 0) + 1)
  }
  const newLines: string[] = []
  for (const line of savedText.split('\n')) {
    const key = line.trimEnd()
    const sentCount = sentCounts.get(key) ?? 0
    if (sentCount > 0) sentCounts.set(key, sentCount - 1)
    else newLines.push(line)
  }
  return newLines
    .join('\n')
    .replace(/^\s*\n/, '')
    .trimEnd()
}
