export const migrations = [
  `CREATE TABLE storage_writes (
    scope TEXT NOT NULL,
    action TEXT NOT NULL,
    id TEXT NOT NULL,
    digest BLOB NOT NULL,
    result TEXT,
    PRIMARY KEY (scope, action, id)
  ) STRICT, WITHOUT ROWID`,
  `-- Deletions that are not yet complete in the file's bytes. The keys that start with "storage." are in erasure.ts.
  CREATE TABLE storage_erasures (key TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
  -- Earlier versions left deleted rows in free pages. A database with no migration recorded yet is new.
  INSERT INTO storage_erasures SELECT 'storage.vacuum' FROM storage_versions LIMIT 1`,

  `CREATE TABLE storage_generation (databaseId TEXT NOT NULL, generation INTEGER NOT NULL) STRICT;
  INSERT INTO storage_generation VALUES (hex(randomblob(16)), 0);
  CREATE TABLE storage_scoped_tables (tableName TEXT NOT NULL, columnName TEXT NOT NULL, UNIQUE (tableName, columnName)) STRICT;
  INSERT INTO storage_scoped_tables VALUES ('storage_writes', 'scope')`,

  `ALTER TABLE storage_generation ADD COLUMN inode TEXT;
  CREATE TABLE storage_scope_cleanups (plugin TEXT PRIMARY KEY, cleanup TEXT NOT NULL) STRICT, WITHOUT ROWID`,
]
