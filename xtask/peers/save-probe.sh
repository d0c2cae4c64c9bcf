#!/bin/sh
# Stands in for mcplumb, and keeps each probe's recording and report in the folder $SAVED.
"$MCPLUMB" "$@" --out "$SAVED/$$.jsonl" >"$SAVED/$$.report"
status=$?
cat "$SAVED/$$.report"
exit "$status"
