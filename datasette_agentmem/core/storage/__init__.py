"""The home folder and its SQLite files: connections, migrations, settings and locks."""
