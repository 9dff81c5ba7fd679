import { join } from 'node:path'
import { definePlugin, optional } from '../../../kernel/index.ts'
import { Automation, Chat, Db, defineCommand, Delivery, Goals, Queue } from '../../contracts/index.ts'
import { stopRestoredChats } from './restore.ts'

const migrations = [
  `-- The --config option of the latest service, if it had one. The backup command runs without it.
  CREATE TABLE backup_config (file TEXT NOT NULL) STRICT`,
]

export default definePlugin({
  name: 'backup',
  // Goals and automation must start first, so that their listeners receive each Stop.
  needs: {
    db: Db,
    chat: optional(Chat),
    queue: optional(Queue),
    delivery: optional(Delivery),
    goals: optional(Goals),
    automation: optional(Automation),
  },
  commands: [
    defineCommand({
      usage: 'backup [directory]',
      description: 'copy the data directory to a new directory, even while the service runs',
      options: { '--json': 'print JSON' },
      run: async (cli) => (await import('./command.ts')).runBackup(cli),
    }),
  ],
  setup(ctx, { db, chat, queue, delivery, goals }) {
    db.migrate(ctx.name, migrations)
    if (chat && queue && delivery) db.afterRestore(ctx.name, () => stopRestoredChats({ chat, queue, delivery, goals }))

    const { home, config } = ctx.kernel
    const configFile = config.file === join(home, 'config.json') ? undefined : config.file
    if (db.prepare<{ file: string }>('SELECT file FROM backup_config').get()?.file === configFile) return
    db.transaction(() => {
      db.prepare('DELETE FROM backup_config').run()
      if (configFile) db.prepare('INSERT INTO backup_config VALUES (?)').run(configFile)
    })
  },
})
