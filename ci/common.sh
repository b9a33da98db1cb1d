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

# Lavapipe takes seconds to compile our shaders, and many tests have a cache folder of their own.
export MESA_SHADER_CACHE_DIR=$PWD/build/mesa-cache

# usage: set_up_variant FOLDER OPTION...
# A further build, which spares the shaders' audit if there is a main one.
set_up_variant() {
    local shaders=
    if [ -f build/build.ninja ]; then
        ninja -C build --quiet tools/metric
        shaders=build
    fi
    [ -f "$1/build.ninja" ] || meson setup "$@" -Dshaders_from="$shaders" >/dev/null
}

step() {
    local start=$SECONDS
    "$@"
    echo "== $* took $((SECONDS - start)) s"
}
