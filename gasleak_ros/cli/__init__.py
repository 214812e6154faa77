"""The gasleak command, one file per subcommand."""
