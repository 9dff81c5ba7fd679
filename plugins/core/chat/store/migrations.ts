export const migrations = [
  `CREATE TABLE chats (
    id TEXT PRIMARY KEY,
    ownerTitle TEXT,
    agentTitle TEXT,
    derivedTitle TEXT,
    preview TEXT NOT NULL DEFAULT '',
    agent TEXT,
    project TEXT,
    shelf TEXT CHECK (shelf IN ('pinned', 'archived')),
    calls INTEGER NOT NULL DEFAULT 0,
    activity TEXT NOT NULL DEFAULT 'idle' CHECK (activity IN ('idle', 'working', 'awaiting', 'asking')),
    generation INTEGER NOT NULL DEFAULT 0,
    lastSeq INTEGER NOT NULL DEFAULT 0,
    lastOwnerSeq INTEGER NOT NULL DEFAULT 0,
    lastIncomingSeq INTEGER NOT NULL DEFAULT 0,
    ownerReadSeq INTEGER NOT NULL DEFAULT 0,
    completedSeq INTEGER NOT NULL DEFAULT 0,
    questionSeq INTEGER,
    lastCallAt INTEGER,
    emptyWaitsSince INTEGER,
    createdAt INTEGER NOT NULL,
    updatedAt INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE chat_conversations (
    key TEXT PRIMARY KEY,
    chatId TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    generation INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID;

  CREATE INDEX chat_conversations_by_chat ON chat_conversations (chatId);

  -- Deleted chats whose messages are still being erased.
  CREATE TABLE chat_remains (chatId TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

  CREATE TABLE chat_messages (
    chatId TEXT NOT NULL,
    seq INTEGER NOT NULL,
    id TEXT NOT NULL,
    role TEXT NOT NULL,
    at INTEGER NOT NULL,
    options TEXT,
    label TEXT,
    calls INTEGER,
    attachments TEXT,
    text TEXT NOT NULL,
    PRIMARY KEY (chatId, seq)
  ) STRICT;

  -- Owner messages that are not yet acknowledged. Apart from the transcript, so that it stays small.
  CREATE TABLE chat_inbox (
    chatId TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    length INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'saved' CHECK (state IN ('saved', 'sending', 'delivered', 'unsure')),
    wokenBy TEXT CHECK (wokenBy IN ('latest', 'earlier')), -- the wake that carried it or pointed to it
    partStart INTEGER NOT NULL DEFAULT 0,
    partEnd INTEGER NOT NULL DEFAULT 0,
    repeats INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (chatId, seq)
  ) STRICT, WITHOUT ROWID;

  -- Those that left the inbox unconfirmed, after their last repeat.
  CREATE TABLE chat_lapsed (
    chatId TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    state TEXT NOT NULL,
    PRIMARY KEY (chatId, seq)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE chat_queue (
    chatId TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    id TEXT NOT NULL,
    revision INTEGER NOT NULL DEFAULT 1,
    position INTEGER NOT NULL,
    preview TEXT NOT NULL,
    attachments TEXT,
    text TEXT NOT NULL,
    PRIMARY KEY (chatId, id)
  ) STRICT;

  -- Tells a trashed message from a released one.
  CREATE TABLE chat_trash (
    chatId TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    id TEXT NOT NULL,
    PRIMARY KEY (chatId, id)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE chat_holds (
    chatId TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    name TEXT NOT NULL,
    hold TEXT NOT NULL, -- JSON
    PRIMARY KEY (chatId, name)
  ) STRICT, WITHOUT ROWID;`,

  `CREATE TABLE chat_sources (
    digest TEXT PRIMARY KEY, -- of the key by which another program knows the chat
    chatId TEXT NOT NULL UNIQUE REFERENCES chats ON DELETE CASCADE
  ) STRICT, WITHOUT ROWID`,
  `CREATE INDEX chats_as_listed ON chats (shelf IS 'pinned', updatedAt);
  CREATE INDEX chats_waiting ON chats (id) WHERE activity IN ('awaiting', 'asking')`,

  `ALTER TABLE chats ADD COLUMN earlierQuestionSeqs TEXT; -- JSON
  ALTER TABLE chats ADD COLUMN isAgentInTurn INTEGER NOT NULL DEFAULT 1;
  ALTER TABLE chats ADD COLUMN isRequestOpen INTEGER;
  ALTER TABLE chats ADD COLUMN hasSuggestedTitle INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE chats ADD COLUMN isNeedDismissed INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE chats ADD COLUMN boundKey TEXT;
  ALTER TABLE chats ADD COLUMN boundTokenId TEXT;
  ALTER TABLE chat_messages ADD COLUMN replyToSeq INTEGER; -- -1 for "not an answer"

  UPDATE chats SET hasSuggestedTitle = derivedTitle NOTNULL AND lastSeq = 0, isNeedDismissed = shelf IS 'archived';
  CREATE INDEX chats_by_section ON chats (shelf, updatedAt);
  CREATE INDEX chats_with_question ON chats (id) WHERE questionSeq NOTNULL;

  -- Imported chats that the owner has deleted, which a later import must not restore.
  CREATE TABLE chat_deleted_sources (digest TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
  CREATE TRIGGER chat_sources_deleted AFTER DELETE ON chat_sources BEGIN
    INSERT OR IGNORE INTO chat_deleted_sources VALUES (old.digest);
  END`,

  `ALTER TABLE chats ADD COLUMN stopCount INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE chats ADD COLUMN hasOnlyOptionAnswers INTEGER NOT NULL DEFAULT 0`,

  `ALTER TABLE chat_messages ADD COLUMN kind TEXT;
  ALTER TABLE chat_messages ADD COLUMN data TEXT`,

  'ALTER TABLE chats ADD COLUMN requestEpoch INTEGER NOT NULL DEFAULT 0',

  `CREATE TABLE chat_known_plugins (name TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
  CREATE TABLE chat_missed_deletions (
    plugin TEXT NOT NULL,
    chatId TEXT NOT NULL,
    deleteWorkspace INTEGER NOT NULL,
    UNIQUE (plugin, chatId)
  ) STRICT`,

  'ALTER TABLE chats ADD COLUMN directory TEXT',

  `ALTER TABLE chat_queue ADD COLUMN kind TEXT;
  ALTER TABLE chat_queue ADD COLUMN data TEXT`,

  `-- SQLite rewrites a whole row on update, so the large columns are kept apart from the position.
  CREATE TABLE chat_queue_contents (
    chatId TEXT NOT NULL,
    id TEXT NOT NULL,
    data TEXT, -- JSON
    text TEXT NOT NULL,
    PRIMARY KEY (chatId, id),
    FOREIGN KEY (chatId, id) REFERENCES chat_queue ON DELETE CASCADE
  ) STRICT;
  INSERT INTO chat_queue_contents SELECT chatId, id, data, text FROM chat_queue;
  ALTER TABLE chat_queue DROP COLUMN text;
  ALTER TABLE chat_queue DROP COLUMN data`,
]
