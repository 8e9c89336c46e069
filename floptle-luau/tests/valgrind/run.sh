#!/bin/sh
# Runs the suite under valgrind, with Luau collecting at every chance. Arguments go to the harness.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
cd "$here/../.."
target=$(cargo metadata --format-version 1 --no-deps | sed 's/.*"target_directory":"\([^"]*\)".*/\1/')

# Skipped: the cases that work out millions of numbers or run hundreds of scripts, those that the
# forced collections and moves of the stack would upset, and the lint, which has no unsafe code.
LUAU_INCLUDE_DIRS="$here" LUAU_CXXFLAGS='-include forced.h' \
    cargo test --test main --target-dir "$target/valgrind" \
    --config 'target."cfg(all())".runner = "valgrind --quiet --error-exitcode=1 --leak-check=full --show-leak-kinds=definite --errors-for-leak-kinds=definite"' \
    -- --skip same_bits --skip same_text --skip allocate_nothing \
    --skip heap_fills_on --skip no_full_collections \
    --skip sweep:: --skip rewind:: --skip mangled --skip lint:: "$@"
