"""One module for each command, with `add_arguments(parser)` and `run(args)`, which returns the exit status."""

DONE = 0
PARTLY_DONE = 1
FAILED = 2
INTERRUPTED = 130
