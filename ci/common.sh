# shellcheck shell=bash
# What several of these scripts share.

fail() {
    echo "$*" >&2
    exit 1
}

# Runs a command or a function with its output in $work/log, and shows that only if it fails.
quietly() {
    # As a background job, because `set -e` does not reach into the left side of `||`.
    "$@" >"${work:?}/log" 2>&1 &
    wait $! || fail "$* fails: $(tail -n 40 "$work/log")"
}
