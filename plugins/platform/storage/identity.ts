import { statSync } from 'node:fs'
import { BackchannelError } from '../../../kernel/index.ts'
import { readWriteVersion, WAL_WRITE_VERSION } from './overwrite.ts'

function getFileId(path: string): string | undefined {
  try {
    const { dev, ino } = statSync(path, { bigint: true })
    return `${dev}:${ino}`
  } catch {
    return undefined
  }
}

/**
 * SQLite keeps committing to its open descriptors after the files are deleted, moved or replaced, and the next start
 * would not find those commits. Returns a function that throws in that state. `descriptor` is open on `file`.
 */
export function createIdentityCheck(file: string, descriptor: number): () => void {
  const openedFiles = [file, `${file}-wal`].map((path) => ({ path, fileId: getFileId(path) }))

  /** Copying a backup over the file keeps its inode. */
  function isOverwritten(): boolean {
    return readWriteVersion(descriptor) !== WAL_WRITE_VERSION
  }

  return () => {
    const changedFile = openedFiles.find(({ path, fileId }) => getFileId(path) !== fileId)
    if (!changedFile && !isOverwritten()) return
    const cause = `${changedFile?.path ?? file} was deleted, moved or replaced while Backchannel was running`
    const message = `Nothing was saved: ${cause}. Move it back, or restart Backchannel to use what is there now.`
    throw new BackchannelError('unavailable', 'storage_unavailable', message)
  }
}
