"""Reading the files that people bring: tables, JSON and archives. Nothing here needs Django."""
