"""The folder of this user's cache, which may be removed at any time."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("BENCH_CACHE_DIR") or platformdirs.user_cache_dir("regret-bench"))
