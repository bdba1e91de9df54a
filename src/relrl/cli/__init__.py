"""The command line: arguments in; tables, progress and JSON out."""
