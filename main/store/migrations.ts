/** Entry N takes a database from version N to N + 1. Released entries never change. */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
  CREATE TABLE vault_slots (kind TEXT PRIMARY KEY, wrapped_key BLOB NOT NULL, details TEXT NOT NULL) STRICT;

  CREATE TABLE connections (id TEXT PRIMARY KEY, record TEXT NOT NULL, seal BLOB NOT NULL) STRICT;
  CREATE TABLE tools (id TEXT PRIMARY KEY, record TEXT NOT NULL, seal BLOB NOT NULL) STRICT;
  CREATE TABLE agents (id TEXT PRIMARY KEY, record TEXT NOT NULL, seal BLOB NOT NULL) STRICT;

  CREATE TABLE revisions (
    tool_id TEXT NOT NULL,
    number INTEGER NOT NULL,
    saved_at INTEGER NOT NULL,
    seal BLOB NOT NULL,
    source TEXT NOT NULL,
    PRIMARY KEY (tool_id, number)
  ) STRICT;

  CREATE TABLE unsaved_texts (
    id TEXT PRIMARY KEY,
    connection_id TEXT NOT NULL,
    base_revision INTEGER NOT NULL,
    encrypted_text BLOB NOT NULL
  ) STRICT;

  CREATE TABLE activity (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    status TEXT NOT NULL,
    actor TEXT NOT NULL,
    agent_id TEXT,
    connection_id TEXT,
    connection_name TEXT,
    production INTEGER NOT NULL,
    tool_id TEXT,
    tool_name TEXT,
    revision INTEGER,
    duration_ms REAL,
    summary TEXT NOT NULL,
    arguments TEXT,
    details TEXT
  ) STRICT;
  CREATE INDEX activity_by_connection ON activity (connection_id);

  -- No entry up to this id is running or waiting. An index of those would add a third to the cost of each call's entry.
  CREATE TABLE activity_settled (up_to INTEGER NOT NULL) STRICT;
  INSERT INTO activity_settled VALUES (0);
  `,
  `
  CREATE TABLE named_secrets (name TEXT PRIMARY KEY, encrypted BLOB NOT NULL) STRICT;
  ALTER TABLE unsaved_texts ADD COLUMN kind TEXT NOT NULL DEFAULT 'code';
  CREATE TABLE sightings (agent_id TEXT PRIMARY KEY, at INTEGER NOT NULL) STRICT;

  CREATE VIRTUAL TABLE activity_search USING fts5 (
    words, facets, content = '', contentless_delete = 1, tokenize = 'unicode61 remove_diacritics 2'
  );
  -- The app merges the index itself, in slices. Left to SQLite, deleting old entries holds every call up for seconds.
  INSERT INTO activity_search (activity_search, rank) VALUES ('automerge', 0);
  ALTER TABLE activity_settled ADD COLUMN indexed_up_to INTEGER NOT NULL DEFAULT 0;
  CREATE TABLE activity_hours (
    hour INTEGER NOT NULL,
    tool_id TEXT NOT NULL,
    tool_name TEXT NOT NULL,
    calls INTEGER NOT NULL,
    errors INTEGER NOT NULL,
    timed INTEGER NOT NULL,
    total_ms REAL NOT NULL,
    max_ms REAL NOT NULL,
    PRIMARY KEY (hour, tool_id)
  ) STRICT, WITHOUT ROWID;

  -- A log that was written with no retention keeps its entries until its administrator sets one.
  INSERT INTO settings SELECT 'retentionDays', 'null' WHERE EXISTS (SELECT 1 FROM activity);
  `,
  `
  CREATE TABLE unheard_writes (entry_id INTEGER PRIMARY KEY, repeat_key TEXT NOT NULL) STRICT;
  `,
  `
  ALTER TABLE sightings ADD COLUMN misses_notices INTEGER NOT NULL DEFAULT 0;
  `,
  `
  ALTER TABLE activity_hours ADD COLUMN partial INTEGER NOT NULL DEFAULT 0;
  -- The totals counted denials as errors. The app counts them again, in the background, as it indexes each entry.
  DELETE FROM activity_hours;
  UPDATE activity_settled SET indexed_up_to = 0;

  -- Each tab has its own unsaved text, so a tool can have several rows.
  ALTER TABLE unsaved_texts ADD COLUMN tool_id TEXT NOT NULL DEFAULT '';
  UPDATE unsaved_texts SET tool_id = id;
  `,
];
