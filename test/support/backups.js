import { cpSync, rmSync } from 'node:fs'

/** Replaces the data directory of the test kernel `service` with a backup, as the manual describes. */
export async function restoreBackup(service, backupDirectory) {
  await service.stop()
  rmSync(service.home, { recursive: true })
  cpSync(backupDirectory, service.home, { recursive: true })
  await service.start()
}
