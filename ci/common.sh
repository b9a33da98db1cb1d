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

# The checks also run where the models can be neither found nor downloaded, and then name what they skip.
export METRIC_MODELS_OPTIONAL=1

# usage: set_up_variant FOLDER OPTION...
# A further build, which spares the shaders' audit if there is a main one.
set_up_variant() {
    local said shaders=
    if [ -f build/build.ninja ]; then
        ninja -C build --quiet tools/metric
        shaders=build
    fi
    [ -f "$1/build.ninja" ] || said=$(meson setup "$@" -Dshaders_from="$shaders") || fail "$(tail <<<"$said")"
}

# usage: lend_headers FOLDER
# Lets a cross build, whose --pkg-config-path is FOLDER/lib/pkgconfig, compile against this machine's
# headers of Vulkan and Jansson. They are the same for every system.
lend_headers() {
    mkdir -p "$1"/{lent,lib/pkgconfig}
    ln -sf /usr/include/{vulkan,vk_video,jansson.h,jansson_config.h} "$1/lent"
    local name
    for name in vulkan jansson; do
        # shellcheck disable=SC2016 # pkg-config expands it
        [ -f "$1/lib/pkgconfig/$name.pc" ] ||
            printf '%s\n' "includedir=$1/lent" "Name: $name" "Description: Only its headers" \
                "Version: $(pkg-config --modversion $name)" 'Cflags: -I${includedir}' >"$1/lib/pkgconfig/$name.pc"
    done
}

# usage: compile_core SYSTEM [OPTION]...
# Compiles the core library with ci/SYSTEM.ini. It is neither optimised nor linked, which is quick and
# needs no library for that system.
compile_core() {
    local folder=build-$1-core
    lend_headers "$PWD/$folder-headers"
    set_up_variant "$folder" --cross-file "ci/$1.ini" --pkg-config-path "$PWD/$folder-headers/lib/pkgconfig" \
        -Dwerror=true -Doptimization=0 -Dtools=false -D{glsl,python,tests}=disabled "${@:2}"
    ninja -C "$folder" --quiet libmetric/libmetric.a
}

# usage: fetch_sources PACKAGE...
# Unpacks Debian's source packages into $work/PACKAGE. The deb-src entry and its lists stay in $work,
# so the system's are left alone.
fetch_sources() (
    release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    # shellcheck disable=SC2016 # apt fills in the field
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' \
        "Release: $release" "Component: main" | sed -n 1p)
    mkdir -p "$work/apt/lists/partial"
    echo "deb-src $mirror $release main" >"$work/apt/sources.list"
    apt=(apt-get -qq -o Dir::Etc::SourceList="$work/apt/sources.list" -o Dir::Etc::SourceParts=-
        -o Dir::State::Lists="$work/apt/lists" -o Dir::Cache="$work/apt" -o APT::Sandbox::User="$(id -un)")
    cd "$work/apt" || exit
    "${apt[@]}" update
    "${apt[@]}" source --download-only "$@"
    for package in "$@"; do
        rm -rf "${work:?}/$package"
        dpkg-source --extract "$package"_*.dsc "$work/$package"
    done
)

# The conformance and input checks are kept outside the repository.
checks=../shared

# usage: have_checks conformance|inputs WHAT
# Succeeds if those checks are there. Otherwise it says that WHAT goes unchecked.
have_checks() {
    [ ! -f "$checks/$1/check.py" ] || return 0
    echo "NOT CHECKED: $2, as $checks/$1/check.py is missing."
    return 1
}

# usage: conform_under EMULATOR METRIC
# Runs every conformance suite on the CPU, several at a time, with a program for another system.
conform_under() {
    local script=$2.sh
    # shellcheck disable=SC2016 # the new script expands them
    printf '#!/bin/sh\nexec %s "${0%%.sh}" "$@"\n' "$1" >"$script"
    chmod +x "$script"
    basename -s .json "$checks"/conformance/expected/*.json |
        xargs -P "$(nproc)" -I SUITE python3 -B "$checks/conformance/check.py" "$script" --suite SUITE -- --backend cpu
}

# usage: check_inputs METRIC
# Runs the checks of files as people save them, of unlike pairs and of repeatable results.
check_inputs() {
    local script log status=0
    for script in check unlike repeatable; do
        log=$(python3 "$checks/inputs/$script.py" "$1" -- --backend cpu 2>&1) || status=1
        printf '%s\n' "inputs/$script.py $1" "$log"
        # The checks count a skipped case as no failure.
        ! grep -q '^SKIP ' <<<"$log" || status=1
    done
    return "$status"
}

# usage: check_skips BUILD [OUTPUT OF unittest -v]
# Names the tests that skipped. In CI, it fails on any that ci/skips.txt does not expect.
check_skips() {
    python3 ci/check_skips.py "$@" || [ -z "${CI:-}" ]
}

# usage: run_tests BUILD [ARGUMENT OF meson test]...
run_tests() {
    meson test -C "$1" --print-errorlogs "${@:2}" && check_skips "$1"
}

step() {
    local start=$SECONDS
    "$@"
    echo "== $* took $((SECONDS - start)) s"
}
