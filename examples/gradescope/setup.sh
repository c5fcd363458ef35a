#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -euo pipefail
source=$(cd "$(dirname "$0")" && pwd)

# Add the toolchains that your students use, such as nodejs, g++ or default-jdk-headless.
if ! command -v python3 >/dev/null; then
  apt-get update
  apt-get install -y python3
fi

# A zip may have lost the binary's mode.
chmod 755 "$source/kata"
# A bad case file stops the build here, before any student meets it.
"$source/kata" check --cases "$source/cases"
