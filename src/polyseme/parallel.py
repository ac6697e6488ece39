"""Threads for work whose kernels release the interpreter's lock."""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor


def map_in_order[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Iterator[Result]:
    """Like map, but working a few items ahead. `items` is read on the caller's thread, as cursors need."""
    return map(function, items) if workers == 1 else _map_on_threads(function, iter(items), workers)


def _map_on_threads[Item, Result](
    function: Callable[[Item], Result], items: Iterator[Item], workers: int
) -> Iterator[Result]:
    yield from map(function, itertools.islice(items, 1))  # Short inputs start no thread.
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        while True:
            try:
                pending.append(pool.submit(function, next(items)))
            except Exception as stop:
                # The items before a bad one are still good.
                yield from (future.result() for future in pending)
                if isinstance(stop, StopIteration):
                    return
                raise
            if len(pending) > workers:
                yield pending.popleft().result()
