"""The tables of the history file, which is public. Change them only by adding a migration."""

_VERSION_1 = (
    # `models` and `commits` are lists parted by newlines. `revision` rises with every change.
    # `project_key` and `search_text` are in lower case, to match what people type.
    """CREATE TABLE tasks (
        id TEXT PRIMARY KEY, session TEXT NOT NULL, client TEXT NOT NULL, machine TEXT,
        project TEXT, cwd TEXT, branch TEXT, title TEXT NOT NULL, category TEXT NOT NULL,
        started_at REAL NOT NULL, ended_at REAL NOT NULL, closed INTEGER NOT NULL, ending TEXT,
        models TEXT NOT NULL, effort TEXT, input INTEGER NOT NULL, output INTEGER NOT NULL,
        cache_read INTEGER NOT NULL, cache_write INTEGER NOT NULL, priced_usd REAL NOT NULL,
        unpriced_tokens INTEGER NOT NULL, worked_seconds REAL NOT NULL,
        waited_seconds REAL NOT NULL, turns INTEGER NOT NULL, interrupts INTEGER NOT NULL,
        denials INTEGER NOT NULL, api_errors INTEGER NOT NULL, files_changed INTEGER NOT NULL,
        lines_added INTEGER NOT NULL, lines_removed INTEGER NOT NULL, commits TEXT NOT NULL,
        tests TEXT, project_key TEXT, search_text TEXT NOT NULL, revision INTEGER NOT NULL)""",
    "CREATE INDEX tasks_by_time ON tasks (started_at, ended_at)",
    "CREATE INDEX tasks_by_session ON tasks (session)",
    "CREATE INDEX tasks_by_revision ON tasks (revision)",
    """CREATE TABLE turns (
        task TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE, id TEXT NOT NULL,
        started_at REAL NOT NULL, ended_at REAL NOT NULL, ending TEXT, tokens INTEGER NOT NULL,
        cost_usd REAL, waited_seconds REAL NOT NULL, UNIQUE (task, id))""",
    "CREATE INDEX turns_by_time ON turns (started_at)",
    """CREATE TABLE files (
        task TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE, path TEXT NOT NULL,
        added INTEGER NOT NULL, removed INTEGER NOT NULL, UNIQUE (task, path))""",
    # What the user said, and what a judge did. These outlive a task being cut again.
    "CREATE TABLE marks (task TEXT PRIMARY KEY, mark TEXT NOT NULL, at REAL NOT NULL)",
    """CREATE TABLE verdicts (
        task TEXT PRIMARY KEY, verdict TEXT, summary TEXT NOT NULL, judge TEXT NOT NULL,
        at REAL NOT NULL)""",
    "CREATE TABLE closes (session TEXT NOT NULL, at REAL NOT NULL, UNIQUE (session, at))",
    """CREATE TABLE forgotten (
        task TEXT, project TEXT, start REAL NOT NULL, stop REAL NOT NULL,
        UNIQUE (task, project, start, stop))""",
    """CREATE VIEW task_list AS
        SELECT tasks.*, mark, verdict, summary AS verdict_summary, judge FROM tasks
        LEFT JOIN marks ON marks.task = id
        LEFT JOIN verdicts ON verdicts.task = id AND verdict NOTNULL""",
    # How far each thing has been read. Without a row, it is read again.
    """CREATE TABLE progress (
        name TEXT PRIMARY KEY, signature TEXT NOT NULL, read_again_at REAL)""",
    "CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL)",
    "INSERT INTO counters VALUES ('revision', 0), ('store', abs(random() % 1000000000000))",
    # For `usage`: each transcript's responses by UTC day, as JSON, and those of deleted ones.
    """CREATE TABLE transcripts (
        path BLOB PRIMARY KEY, client TEXT NOT NULL, directory BLOB NOT NULL,
        signature TEXT NOT NULL)""",
    """CREATE TABLE responses (
        path BLOB NOT NULL REFERENCES transcripts ON DELETE CASCADE, day INTEGER NOT NULL,
        list TEXT NOT NULL, UNIQUE (path, day))""",
    """CREATE TABLE kept_responses (
        number INTEGER PRIMARY KEY AUTOINCREMENT, client TEXT NOT NULL, directory BLOB NOT NULL,
        list TEXT NOT NULL)""",
    "CREATE INDEX kept_by_place ON kept_responses (client, directory)",
)

MIGRATIONS = [_VERSION_1]

# From a damaged file, in this order. Without `progress`, all that still exists is read again.
SALVAGED = (
    "tasks", "turns", "files", "marks", "verdicts", "closes", "forgotten",
    "transcripts", "responses", "kept_responses",
)  # fmt: skip
