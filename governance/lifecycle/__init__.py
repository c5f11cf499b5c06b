"""The state machine, fact timelines, opening cases, and jobs."""
