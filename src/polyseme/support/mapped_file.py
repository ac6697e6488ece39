"""A read-only memory map that survives its file being rewritten in place, as `cp` does.

Reading an ordinary map would then give other bytes, or a bus error. Linux has a remedy, the read lease
(see fcntl(2)): a writer's `open` waits until the holder lets go, which gives us time to copy the content.
"""

import mmap
import os
import signal
import sys
import tempfile
import threading
import weakref
from contextlib import suppress
from pathlib import Path
from typing import Self
lazy import ctypes
lazy import fcntl

import numpy as np

from polyseme.errors import ModelFileError
from polyseme.support.files import PathLike

_POLL_SECONDS = 0.1
_MAP_FIXED = 0x10  # The mmap module lacks it.


class MappedFile(mmap.mmap):
    """Only a file's owner gets a lease, and only on a local disk. Others rely on `require_unchanged`."""

    _path: PathLike
    _descriptor: int
    _version: tuple[int, int] | None
    _is_protected: bool
    _close_descriptor: weakref.finalize[[int], Self]

    def __new__(cls, path: PathLike) -> Self:
        with Path(path).open("rb") as file:
            is_leased = _take_lease(file.fileno())
            self = super().__new__(cls, file.fileno(), 0, access=mmap.ACCESS_READ, trackfd=False)
            self._path, self._descriptor, self._is_protected = path, os.dup(file.fileno()), is_leased
        self._version = self._current_version()
        self._close_descriptor = weakref.finalize(self, os.close, self._descriptor)
        self._close_descriptor.atexit = False  # The watcher polls it until the process ends.
        if is_leased:
            _watcher.add(self)
        return self

    def require_unchanged(self) -> None:
        if not self._is_protected and self._current_version() != self._version:
            raise ModelFileError(f"{self._path} was written over after it was loaded; load it again")

    def is_lease_broken(self) -> bool:
        return fcntl.fcntl(self._descriptor, fcntl.F_GETLEASE) != fcntl.F_RDLCK

    def detach(self) -> None:
        """Maps a private copy at the same address, so that every array stays valid, and lets the file go.

        Forked processes share a lease. It ends when the last of them has unmapped and closed the file.
        """
        try:
            with tempfile.TemporaryFile() as copy:
                copy.write(self)
                copy.flush()
                # The kernel takes the lease from a process that stays suspended, and the writer goes ahead.
                if "LEASE" not in Path(f"/proc/self/fdinfo/{self._descriptor}").read_text():
                    raise OSError("the copy came too late")
                self._map_in_place(copy.fileno())
        except OSError:
            self._is_protected = False
        else:
            self._close_descriptor()

    def _map_in_place(self, descriptor: int) -> None:
        address = np.frombuffer(self, np.uint8).ctypes.data
        map_file = ctypes.CDLL(None).mmap
        map_file.restype = ctypes.c_void_p
        region = ctypes.c_void_p(address), ctypes.c_size_t(len(self))
        flags = mmap.MAP_SHARED | _MAP_FIXED
        if map_file(*region, mmap.PROT_READ, flags, descriptor, ctypes.c_long(0)) != address:
            raise OSError("cannot map the copy")

    def _current_version(self) -> tuple[int, int] | None:
        try:
            status = os.fstat(self._descriptor)
        except OSError:  # NFS forgets a file that another machine has removed.
            return None
        return status.st_size, status.st_mtime_ns


def _take_lease(descriptor: int) -> bool:
    if sys.platform == "linux":
        with suppress(OSError):
            # A break is announced by SIGIO, which would end the process. SIGURG is ignored by default.
            fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            return True
    return False


class _LeaseWatcher:
    """A thread that polls the leases. A signal handler would need the main thread, which may be blocked."""

    def __init__(self) -> None:
        self._files: weakref.WeakSet[MappedFile] = weakref.WeakSet()
        self._lock, self._stop = threading.Lock(), threading.Event()
        self._thread: threading.Thread | None = None
        if sys.platform == "linux":
            # Forking is safe only without threads, and the child needs a watcher of its own.
            os.register_at_fork(before=self._pause, after_in_parent=self._start, after_in_child=self._start)
            # Registered last, the lock is taken first and released last.
            release = self._lock.release
            os.register_at_fork(before=self._lock.acquire, after_in_parent=release, after_in_child=release)

    def add(self, file: MappedFile) -> None:
        with self._lock:
            self._pause()
            self._files.add(file)
            self._start()

    def _pause(self) -> None:
        if self._thread:
            self._stop.set()
            self._thread.join()
            self._thread = None

    def _start(self) -> None:
        if self._files:
            self._stop = threading.Event()
            thread = threading.Thread(target=self._watch, args=[self._stop], name=__name__, daemon=True)
            thread.start()
            self._thread = thread

    def _watch(self, stop: threading.Event) -> None:
        # It polls before it waits, so that frequent forks cannot keep it from ever polling.
        while self._files:
            self._detach_broken()
            if stop.wait(_POLL_SECONDS):
                return

    def _detach_broken(self) -> None:
        for file in list(filter(MappedFile.is_lease_broken, self._files)):
            file.detach()
            self._files.discard(file)


_watcher = _LeaseWatcher()
