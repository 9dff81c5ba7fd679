import { definePlugin } from '../../../kernel/index.ts'
import { Db, draftActions, implement, OwnerActions } from '../../contracts/index.ts'

const migrations = [
  `CREATE TABLE drafts_key (key BLOB NOT NULL) STRICT;
  INSERT INTO drafts_key VALUES (randomblob(32))`,
]

/** Drafts stay in the browser. The service stores only their key, so that reading them again requires a valid token. */
export default definePlugin({
  name: 'drafts',
  needs: { db: Db },
  setup(ctx, { db }) {
    db.migrate(ctx.name, migrations)
    const selectKey = db.prepare<{ key: string }>('SELECT hex(key) AS key FROM drafts_key')
    ctx.add(OwnerActions, ...implement(draftActions, { 'drafts.getKey': () => selectKey.get()! }))
  },
})
