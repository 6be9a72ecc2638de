"""Writes internal/sources/sha256sums.gz, the checksums of the catalogue's files.

catalogue_sums.py MIRROR   run from the root of the checkout
"""

import gzip
import hashlib
import re
import sys
from pathlib import Path

BLANK_PHOTO_BYTES = 4000  # three "photos" are cards that say there is no imagery

if __name__ == "__main__":
    mirror, lines = Path(sys.argv[1]), []
    for pinned in sorted(re.findall(r'"([\w-]+/[\w-]+/[0-9a-f]{40})"', Path("internal/sources/sources.go").read_text())):
        for path in sorted((mirror / pinned).rglob("*")):
            is_photo = path.suffix == ".jpg" and path.stat().st_size >= BLANK_PHOTO_BYTES
            if path.is_file() and (is_photo or "StreetviewLLM" not in pinned):
                lines.append(f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.relative_to(mirror).as_posix()}\n")
    Path("internal/sources/sha256sums.gz").write_bytes(gzip.compress("".join(lines).encode(), mtime=0))
