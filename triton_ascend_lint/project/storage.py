"""Write files so that a failure at any point loses nothing."""

from __future__ import annotations

import codecs
import errno
import os
import stat
from contextlib import suppress

from triton_ascend_lint.syntax.source import encoding_of
from triton_ascend_lint.words import words


def settings_text(data: bytes) -> str:
    """The text of a config, a baseline or the like. Never fails.

    Windows tools save these as UTF-16 or GBK, and released versions of tal open such files, so they must keep opening.
    """
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ("utf-16",) if is_utf16 else (None, "gb18030"):
        with suppress(SyntaxError, LookupError, UnicodeError):
            return data.decode(encoding or encoding_of(data)).removeprefix("\ufeff")
    return data.decode(errors="replace")


def write_atomically(path: str, data: bytes, *, durable: bool = True) -> None:
    """Keep the file's mode and owner, and write through a symlink. Raises `OSError`."""
    target = os.path.realpath(path)
    status = os.stat(target) if os.path.exists(target) else None
    # A rename ignores the file's own mode, and so does root.
    if status and not (stat.S_ISREG(status.st_mode) and status.st_mode & 0o222 and os.access(target, os.W_OK)):
        raise OSError(errno.EACCES, words("the file is read-only"), path)
    temporary = os.path.join(os.path.dirname(target), f".tal-{os.urandom(6).hex()}.tmp")
    try:
        with open(temporary, "xb") as file:
            file.write(data)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        if status:
            with suppress(OSError, AttributeError):
                os.chown(temporary, status.st_uid, status.st_gid)
            os.chmod(temporary, stat.S_IMODE(status.st_mode))
        os.replace(temporary, target)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise
