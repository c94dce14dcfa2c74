#!/usr/bin/env bash
# compare.sh PROGRAM...: each must print what the first does, and that must hold the known answers.
set -euo pipefail

expected=$("$1")
for line in 'information: 1.254073' 'curve: 0.1831648 0.3481096 0.6159078 1.077192' \
  'after a gap: 1 2' 'cov_xy must be finite' 'found nan' 'is infinite' 'windows: 1989 1989'; do
  grep -qF "$line" <<<"$expected" || { echo "$1 does not print: $line"; exit 1; }
done
if grep 'infinity passed' <<<"$expected"; then exit 1; fi
for program in "${@:2}"; do
  found=$("$program")
  diff <(echo "$expected") <(echo "$found") || { echo "$program differs from $1"; exit 1; }
done
echo "$# programs agree"
