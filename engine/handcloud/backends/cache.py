"""Files in the user's cache folder. One that is damaged counts as absent."""

import hashlib
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from handcloud.errors import warn

_DIGEST_BYTES = hashlib.sha256().digest_size


def cache_folder() -> Path:
    return user_cache_path("handcloud", appauthor=False)


class CacheEntry:
    """What was made from the files `models` under `conditions`. Its checksum comes first."""

    def __init__(self, models: Iterable[Path], conditions: str, suffix: str) -> None:
        key = hashlib.sha256(b"".join(map(Path.read_bytes, models)) + conditions.encode())
        self.path = cache_folder() / f"{key.hexdigest()[:20]}{suffix}"

    def read(self) -> bytes | None:
        try:
            stored = self.path.read_bytes()
        except OSError:
            return None
        digest, content = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
        return content if hashlib.sha256(content).digest() == digest else None

    def write(self, content: bytes) -> None:
        partial = self.path.with_suffix(f".{uuid.uuid4().hex}.partial")
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(hashlib.sha256(content).digest() + content)
            partial.replace(self.path)
        except OSError as error:
            warn(f"cannot write to {self.path.parent}, so every start will be slow: {error}")

    def delete(self) -> None:
        with suppress(OSError):
            self.path.unlink()
