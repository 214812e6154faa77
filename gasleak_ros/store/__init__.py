"""The leak register: one SQLite file that outlives the patrol."""
