"""The kinetoscope command, a module for each subcommand."""
