import { renameSync, writeFileSync } from 'node:fs'

/** Replaces `file` by a rename, so that a crash leaves the old content or the new. The directory must exist. */
export function writeFileAtomically(file: string, content: string, mode = 0o600): void {
  const temporaryFile = `${file}.new`
  writeFileSync(temporaryFile, content, { mode, flush: true })
  renameSync(temporaryFile, file)
}
